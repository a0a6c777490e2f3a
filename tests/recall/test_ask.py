import pytest

NOTES = {
    "Boiler.md": "It was put in by Hale & Sons. The pressure should sit at 1.5 bar. Bleed the radiators in autumn.\n",
    "Contacts.md": "| Role | Name | Phone |\n|---|---|---|\n"
    "| Vet | Dr. Osei | 555-0101 |\n| Dentist | Dr. Lund | 555-0102 |\n",
    "Camping.md": "Pack for the lake:\n\n- Tent\n- Stove\n\nThe site has no showers.\n",
    "Ada.md": "---\nbirthday: 12 March\nemployer: Tram Works\n---\nAda is allergic to sesame.\n",
    "Network.md": "- The wifi password is plum-tree-9\n- The cabin has no router\n",
    "School.md": "Sam does the Tuesday pickup. Choir starts at 4:15.\n\nWho has the spare helmet?\n",
    "会议.md": "预算会议在明天下午三点。午饭吃面条。\n",
}


@pytest.fixture(params=[True, False], ids=["keyword", "hybrid"])
def ask(request, vault, brain):
    if not request.param:
        request.getfixturevalue("model")
    for path, text in NOTES.items():
        vault.write(path, text)
    brain.adopt(["."])
    return lambda question: brain.ask(question, keyword=request.param, passages_only=True)


@pytest.mark.parametrize(
    ("question", "path", "quotes"),
    [
        ("What should the boiler pressure be?", "Boiler.md", [("The pressure should sit at 1.5 bar.", (1, 1))]),
        ("What is the vet's phone number?", "Contacts.md", [("| Vet | Dr. Osei | 555-0101 |", (3, 3))]),
        ("What do we pack for the lake?", "Camping.md", [("Pack for the lake:", (1, 1)), ("- Tent\n- Stove", (3, 4))]),
        ("When is Ada's birthday?", "Ada.md", [("birthday: 12 March", (2, 2))]),
        ("What is Ada's allergy?", "Ada.md", [("Ada is allergic to sesame.", (5, 5))]),
        ("wifi pasword", "Network.md", [("- The wifi password is plum-tree-9", (1, 1))]),
        ("Who usually handles Tuesday pickup?", "School.md", [("Sam does the Tuesday pickup.", (1, 1))]),
        ("What time does choir start?", "School.md", [("Choir starts at 4:15.", (1, 1))]),
        ("预算会议是什么时候？", "会议.md", [("预算会议在明天下午三点。", (1, 1))]),
    ],
)
def test_the_sentences_that_answer_are_quoted(ask, question, path, quotes):
    answer = ask(question)
    assert answer.status == "answered"
    assert [(hit.path, hit.text, hit.lines) for hit in answer.citations] == [(path, *quote) for quote in quotes]
    assert answer.answer == "\n".join(text for text, _ in quotes)


@pytest.mark.parametrize(
    "question",
    [
        "What is the wifi password at the cabin?",
        "Who does the Friday pickup?",
        "How much did the boiler cost?",
        "How many radiators are there?",
        "Where is choir?",
        "How old is Ada?",
        "What is a router?",
        "Who has the spare helmet?",
    ],
)
def test_a_near_miss_makes_no_claim(ask, question):
    answer = ask(question)
    assert answer.status == "related"
    assert answer.citations
    assert not any(hit.text in answer.answer for hit in answer.citations)


def test_an_absent_topic_cites_nothing(ask):
    answer = ask("Which moons orbit Neptune?")
    assert (answer.status, answer.citations) == ("none", [])


def test_one_note_is_enough_and_a_scribble_is_only_counted(vault, brain):
    vault.write("Bins.md", "The bins go out on Monday.")
    brain.adopt(["."])
    vault.write("Inbox/note.md", "bins go out on Friday now??")
    answer = brain.ask("When do the bins go out?", keyword=True)
    assert (answer.status, answer.answer, answer.unvetted_matches) == ("answered", "The bins go out on Monday.", 1)


def test_a_quoted_list_steps_over_a_withheld_item(vault, brain):
    vault.write("Trip.md", "Pack for the lake:\n- Tent\n- Canoe (speculation)\n- Stove\n")
    brain.adopt(["."])
    assert [hit.lines for hit in brain.ask("What do we pack for the lake?", keyword=True).citations] == [(1, 2), (4, 4)]


def test_yesterday_is_counted_from_today_and_not_matched_as_a_word(vault, brain):
    vault.write("2026-05-01.md", "We cooked risotto yesterday.")
    vault.write("2026-06-01.md", "We cooked dal.")
    brain.adopt(["."])
    assert brain.ask("What did we cook yesterday?", keyword=True, today="2026-06-02").answer == "We cooked dal."
    assert brain.ask("What did we cook yesterday?", keyword=True, today="2026-09-02").status == "related"


@pytest.mark.parametrize(
    ("path", "text", "question"),
    [
        ("Sam Reed.md", "---\naliases: [Sam]\ntags: [family]\n---\n", "What does Sam handle?"),
        ("Sam Reed.md", "---\naliases: [Sam]\n---\nSam likes tea.", "What does Sam do?"),
        ("Dune.md", '---\ncover: "[[dune.jpg]]"\n---\n', "Tell me about Dune"),
        ("Kim.md", '---\ncategories:\n  - "[[People]]"\n---\n', "Tell me about Kim"),
        ("Acme.md", "Acme makes anvils.", "Who works at Acme?"),
        ("Notes.md", "Ada moved to Paris in May.", "Where does Ada work?"),
        ("Notes.md", "Take the lanterns from the blue bin.", "Who takes out the bins?"),
        ("Notes.md", "Stack the chairs by the stage.", "Who stacks the chairs?"),
        ("Notes.md", "Noor asked who has the hall key.", "Who has the hall key?"),
        ("Notes.md", "We keep the wagon until 2029.", "Who looks after the wagon?"),
        ("Notes.md", "Piano moves to the chapel in December.", "How often is piano?"),
    ],
)
def test_having_the_name_is_not_answering(vault, brain, path, text, question):
    vault.write(path, text)
    brain.adopt(["."])
    assert brain.ask(question, keyword=True, passages_only=True).status != "answered"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Bo works at Acme.", "Who works at Acme?"),
        ("The landlord looks after the boiler.", "Who looks after the boiler?"),
        ("The boiler is serviced by the landlord.", "Who services the boiler?"),
        ("Sam does the pickup.", "Who handles pickup?"),
        ("Dune was written by Frank Herbert.", "Who wrote Dune?"),
        ("Hofstadter's Law: it always takes longer.", "What does Hofstadter's Law say?"),
        ("Rsync copies files.", "What does rsync do?"),
    ],
)
def test_a_sentence_with_the_name_and_the_verb_answers(vault, brain, text, question):
    vault.write("Notes.md", text)
    brain.adopt(["."])
    assert brain.ask(question, keyword=True, passages_only=True).answer == text
