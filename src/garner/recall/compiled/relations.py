"""Relations that no property states: sentences that link two pages and hold the word for the relation."""

import re
from collections.abc import Sequence

from garner.knowledge.findings import PERSON
from garner.knowledge.predicates import EMPLOYER
from garner.recall.compiled import phrasing, senses
from garner.recall.compiled.inquiry import Cue, Inquiry, Wants, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line, Sentence
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import WORD, root, roots

_MOST_SENTENCES = 6
_NEAR = 8  # words between a relation and a name that it is said of
_DOUBT = re.compile(
    r"\b(?:not|never|no|might|may|could|would|if|whether|rumou?r\w*|declined|considering|plans? to|hopes? to)\b"
    r"|n['’]t\b|\?"
)
_FORMER = re.compile(r"\b(?:previously|formerly|former|used to|before|prior to|left|ex)\b", re.IGNORECASE)
_OWN_SUBJECT = re.compile(r"\b(?:he|she|they|it|his|her|their|its)\b", re.IGNORECASE)
# Prose seldom says "works at". It says what someone is there.
_HOLDS_A_POST = r"(?:\bis|\bas|['’]s|\bworks?) (?:(?:an?|the) (?:[\w-]+ ){{1,4}})?(?:at|for) {}\b"
# Other words for a relation, by its root. They count only as written, since "pushed back" is no backing.
_SAID_AS = {
    "start": ("founded", "founder"),
    "invest": ("backed", "backer", "backers", "backing", "funded", "funding"),
    "back": ("invested", "investment", "investor", "investors"),
}


def answer(inquiry: Inquiry, named: Named) -> list[Line]:
    topic, name, rest = named.topic, named.words, named.rest(inquiry)
    if inquiry.cues - {Cue.PAST} or inquiry.weekday:
        return []
    kind = senses.kind_asked(inquiry, rest)
    relation = senses.unmatched(word for word in rest if word is not kind)
    if not relation or not (kind or inquiry.wants is Wants.WHO or _is_employment(inquiry, relation)):
        return []
    acts = senses.named_acts(inquiry, name, relation)
    found = [
        (sentence, others)
        for sentence in _plain_statements(inquiry, topic)
        if (others := _others(inquiry, topic, sentence, kind, relation, acts))
    ]
    return _adding(topic, found)


def _plain_statements(inquiry: Inquiry, topic: Topic) -> list[Sentence]:
    """The page's own note first, as it knows its subject best."""
    sentences = [
        sentence
        for sentence in topic.sentences
        if not _DOUBT.search(sentence.text) and (not inquiry.period or inquiry.is_within(sentence.day or "0000"))
    ]
    return sorted(sentences, key=lambda sentence: sentence.page != topic.name)


def _others(
    inquiry: Inquiry, topic: Topic, sentence: Sentence, kind: Word | None, relation: Sequence[Word], acts: bool
) -> list[str]:
    """Those of the wanted kind that the sentence puts in this relation to the topic."""
    # In a third party's note, a sentence with both names is seldom about what is between them.
    kinds = sentence.linked if sentence.page == topic.name else {sentence.page: sentence.page_kind}
    wanted = kind.text if kind else PERSON if inquiry.wants is Wants.WHO else None
    names = [
        name for name, its in kinds.items() if name not in ("", topic.name) and (not wanted or senses.is_a(its, wanted))
    ]
    pairs = {name: (topic.name, name) if acts else (name, topic.name) for name in names}
    return [name for name, pair in pairs.items() if _relates(inquiry, sentence, relation, *pair)]


def _relates(inquiry: Inquiry, sentence: Sentence, relation: Sequence[Word], actor: str, target: str) -> bool:
    text = sentence.spelled_out
    if Cue.PAST not in inquiry.cues and _is_employment(inquiry, relation) and _FORMER.search(text):
        return False
    if _is_employment(inquiry, relation):
        post = re.search(_HOLDS_A_POST.format(re.escape(target)), text)
        return bool(post and _is_about(sentence, actor, text[: post.start()]))
    words = list(WORD.finditer(text))
    places = [[n for n, word in enumerate(words) if _says(word[0], asked)] for asked in relation]
    return all(places) and any(_binds(sentence, words, n, actor, target) for n in places[-1])


def _says(written: str, asked: Word) -> bool:
    return root(written) == asked.root or written.lower() in _SAID_AS.get(asked.root, ())


def _binds(sentence: Sentence, words: Sequence[re.Match[str]], n: int, actor: str, target: str) -> bool:
    """Whether the word at `n` is said of these two, the right way round."""
    text, word = sentence.spelled_out, words[n]
    before, after = text[: word.start()], text[word.end() :]
    near = text[words[max(n - _NEAR, 0)].start() : words[min(n + _NEAR, len(words) - 1)].end()]
    is_passive = bool(re.match(r"(?: in \w+)? by ", after))
    if sentence.page == target:
        # The note's subject goes without saying: "The advisory board includes Ada."
        backwards = target in before and not is_passive and after.lstrip().startswith(actor)
        return not backwards and (actor in near or actor in after)
    if is_passive:
        return actor in after and target in before
    return _is_about(sentence, actor, before) and (target in near or target in after)


def _is_about(sentence: Sentence, name: str, opening: str) -> bool:
    """Whether the opening of a sentence makes `name` its subject, as a pronoun does in that one's own note."""
    if name in opening or sentence.page != name:
        return name in opening
    return bool(roots(name) & roots(opening) or _OWN_SUBJECT.search(opening) or not opening.strip())


def _is_employment(inquiry: Inquiry, relation: Sequence[Word]) -> bool:
    asked = senses.asking_for(inquiry, EMPLOYER, relation)
    return bool(asked and len(asked[1]) == len(relation))


def _adding(topic: Topic, found: Sequence[tuple[Sentence, list[str]]]) -> list[Line]:
    """Only the sentences that name someone new."""
    named: set[str] = set()
    lines = []
    for sentence, others in found:
        if not named.issuperset(others):
            named.update(others)
            lines.append(phrasing.quoted(sentence, topic.name))
    return lines


def connection(inquiry: Inquiry, named: Named) -> list[Line]:
    """All that joins the topic to the other page that the question names."""
    topic, rest = named.topic, named.rest(inquiry)
    if not (other := topic.reach.find(" ".join(word.text for word in rest)) if rest else None):
        return []
    claims = [point for point in topic.claims if roots(point.value) == roots(other.name)]
    claims += [point for point in topic.incoming if point.subject == other.name]
    sentences = [
        sentence
        for sentence in _plain_statements(inquiry, topic)
        if sentence.page == other.name or (sentence.page == topic.name and other.name in sentence.linked)
    ]
    lines = [*map(phrasing.stated, claims), *(phrasing.quoted(sentence, topic.name) for sentence in sentences)]
    return lines[:_MOST_SENTENCES]
