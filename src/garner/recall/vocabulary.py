"""Words that say little about what a question is after. Other languages use tantivy's stop words."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words("""
    a about after again all also am an and any anyone anything are aren as at be because been before being
    between both but by can cannot could couldn d did didn do does doesn doing don during each either else
    for from had hadn has hasn have haven having he her here hers herself him himself his how i if in into is
    isn it its itself just ll m may me might mine must my myself no nor not of off on onto or other our ours
    ourselves out over please re s shall she should shouldn so some someone something such t than that the
    their theirs them themselves then there these they this those through to too up upon us ve versus very
    vs was wasn we were weren what whats when where whether which while who whom whose why will with
    would wouldn you your yours yourself
""")

# Searched for, but an answer needn't repeat them. Their other forms count too.
LIGHT_WORDS = _words("""
    according actually advice always approach best better call came come current currently decide decided
    define definition describe difference ever exactly explain find found gave get give given go goes going
    gone good got handle happen help idea keep kept kind know known let like likely list located long look
    made make many mean meaning mention more most much name need normally note now often one put really recall
    recommend remember remind right said save say set show sort still suggest supposed take taken tell thing
    think thought tip told took try type typically use used usual usually want way went work write written wrote
""")

# Forms of one word that no stemmer brings together.
IRREGULAR_FORMS = [
    forms.split("/")
    for forms in """
    begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
    choose/chose/chosen dig/dug draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten feed/fed
    feel/felt fight/fought fly/flew/flown foot/feet forget/forgot/forgotten freeze/froze/frozen grow/grew/grown
    hang/hung hear/heard hide/hid/hidden hold/held knife/knives lead/led learn/learnt leave/left lend/lent
    lose/lost man/men meet/met mouse/mice pay/paid person/people ride/rode/ridden run/ran see/saw/seen sell/sold
    send/sent shelf/shelves shoot/shot sing/sang/sung sit/sat sleep/slept speak/spoke/spoken spend/spent
    stand/stood steal/stole/stolen swim/swam teach/taught throw/threw/thrown tooth/teeth understand/understood
    wake/woke wear/wore/worn win/won woman/women
    """.split()  # noqa: SIM905
]

QUESTION_WORDS = _words("""
    wer was wann wo wie warum wieso welche welcher welches wieviel qui que quoi quand où comment pourquoi quel
    quelle quels quelles combien est qué quién cuándo dónde cómo cuál cuánto chi cosa quando dove come quale
    quanto quem onde como qual wat wanneer waar hoe waarom кто что когда где как почему какой какая сколько
""")

# Particles and question words. Without spaces, they are what parts one word from the next.
UNSPACED_STOP_WORDS = (
    "为什么|什么时候|什么|怎么样|怎么|如何|多少|哪里|哪儿|哪个|我们|请问|[的了吗呢吧是在我你谁哪何誰]"
    "|언제|어디|누구|누가|무엇|어떻게|얼마|인가요|입니까|예요|에요"
)
