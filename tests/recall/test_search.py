import subprocess
import sys

import pytest
from msgspec.structs import replace
from support import found

from garner import Actor, Brain
from garner.errors import InputError, RefusedError
from garner.recall.question import MAX_QUERY_CHARS
from garner.recall.results import Filters
from garner.store.folder import FolderStore


@pytest.fixture
def adopt(vault, brain):
    def write_and_adopt(notes):
        for path, text in notes.items():
            vault.write(path, text)
        brain.adopt(list(notes))

    return write_and_adopt


def ranked(brain, query, **options):
    return [hit.path for hit in brain.search(query, keyword=True, **options).hits]


def test_a_hit_has_its_text_lines_and_receipt(adopt, brain):
    adopt({"Kiln.md": "---\ndate: 2026-03-01\nauthor: Ada\n---\n\n## Firing\n\nCandle overnight.\n"})
    [hit] = brain.search("candling", keyword=True).hits
    assert (hit.path, hit.heading, hit.text, hit.lines) == ("Kiln.md", "Firing", "Candle overnight.", (8, 8))
    assert (hit.date, hit.author, hit.vetted, hit.way) == ("2026-03-01", "Ada", True, "adoption")


@pytest.mark.parametrize(
    ("query", "text", "other"),
    [
        ("C++", "Written in C++.", "Written in C."),
        ("c#", "Written in C#.", "Written in C."),
        ("TKT-204", "See TKT-204.", "204 is not a TKT, nor is TKT-205."),
        ("v3.11.2", "Needs v3.11.2 or so.", "Needs v3.2.11."),
        ("don't", "I don’t mind.", "Don is here."),
        ("AND", "Salt and pepper.", "Pepper."),
        ("The Who", "We saw The Who.", "Who has the key?"),
        ('"open', "Leave it open.", "Shut it."),
        ("-p", "Run mkdir -p first.", "Run it."),
        ("cafe", "At the Cafe\u0301.", "At home."),
        ("café", "At the CAFE.", "At home."),
        ("отчет", "Годовой Отчёт готов.", "Годовой план."),
        ("🌱", "Sown 🌱", "Picked 🍅"),
        ("预算", "明天下午开预算会议", "明天打算预约"),
        ("预算 报销", "明天下午开预算会议", "明天下雨"),
        ("猫", "我的猫很胖", "我的狗很胖"),
        ("会議はいつですか", "明日の午後に会議があります", "いつも元気です"),
        ("ﾗｰﾒﾝ", "昼はラーメンを食べた", "昼はパンを食べた"),
        ("예산", "내일 예산을 검토합니다", "내일 산에 갑니다"),
        ("งบประมาณ", "ประชุมงบประมาณพรุ่งนี้", "ไปตลาด"),
        ("बजट", "कल बजट की बैठक है", "कल छुट्टी है"),
        ("iphone", "新しいiPhoneを買った", "新しい本"),
        ("dishwahser", "The dishwasher leaks.", "The dish broke."),
        ("checkups", "Book a check-up.", "Check the oil and tidy up."),
        ("bought", "We buy oats.", "We sell oats."),
    ],
)
def test_words_of_every_kind_are_found(adopt, brain, query, text, other):
    adopt({"z.md": text, "y.md": other})
    assert ranked(brain, query)[0] == "z.md"


@pytest.mark.parametrize("query", ["*", "(", "x:[1 TO", "\\", "\0", "\ud800", "q" * 500, "'s", "_", "的", "\u0301"])
def test_no_query_is_a_syntax_error(adopt, brain, query):
    adopt({"Kiln.md": "Heat slowly."})
    assert ranked(brain, query) == []
    assert brain.ask(query, keyword=True).status == "none"


@pytest.mark.parametrize(
    ("query", "options"),
    [(" ", {}), ("x" * (MAX_QUERY_CHARS + 1), {}), ("x", {"limit": 0}), ("x", {"filters": Filters(since="soon")})],
)
def test_unusable_input_is_an_error(brain, query, options):
    with pytest.raises(InputError):
        brain.search(query, **options)


def test_notes_are_found_by_their_names_and_properties(adopt, brain):
    adopt(
        {"预算.md": "", "Kiln.md": "---\naliases: [oven]\nauthor: Ada\n---\n", "Wheel.md": "# Throwing\n\nCentre it."}
    )
    queries = "预算", "oven", "Ada", "wheel"
    assert [found(brain, query) for query in queries] == [["预算.md"], ["Kiln.md"], ["Kiln.md"], ["Wheel.md"]]


@pytest.mark.parametrize(
    "filters",
    [
        Filters(folder="ÉTÉ/"),
        Filters(tag="#Craft"),
        Filters(type="BOOK"),
        Filters(since="2020-01-01", until="2020-01-01"),
    ],
)
def test_filters_apply_before_the_limit(adopt, brain, filters):
    wanted = "---\ntype: book\ndate: 2020-01-01\ntags: [craft/pots]\n---\nA long line that has clay in it once."
    adopt({"été/old/a.md": wanted} | {f"été2/{n}.md": "Clay, clay. #crafty" for n in range(60)})
    assert ranked(brain, "clay", limit=1, filters=filters) == ["été/old/a.md"]


def test_one_note_does_not_crowd_out_the_rest(adopt, brain):
    crowd = "\n\n".join(f"## Clay {n}\n\nClay, clay, clay." for n in range(300))
    adopt({"Clay.md": crowd} | {f"{n}.md": "Buy some clay on the way to the shops." for n in range(5)})
    paths = ranked(brain, "clay", limit=10)
    assert (paths[0], len(set(paths[:5])), len(set(paths))) == ("Clay.md", 3, 5)


def test_a_period_favours_the_notes_of_that_time(adopt, brain):
    adopt({f"2026-{month:02}-10.md": "We fired the kiln." for month in range(1, 13)})
    assert ranked(brain, "kiln last month", today="2026-06-02")[0] == "2026-05-10.md"


def test_a_month_in_an_old_journal_is_its_own_last(adopt, brain):
    adopt({f"{year}-{month:02}-10.md": "We fired the kiln." for year in (2018, 2019) for month in (2, 5, 8)})
    assert ranked(brain, "kiln in May", today="2026-06-02")[0] == "2019-05-10.md"
    assert brain.ask("Did we fire the kiln in May?", keyword=True, today="2026-06-02").status != "answered"


@pytest.mark.parametrize(
    ("query", "expected"), [("political", []), ("address", []), ("positoin", ["a.md"]), ("positoins", ["a.md"])]
)
def test_a_typo_is_mended_only_to_a_word_that_the_notes_have(adopt, brain, query, expected):
    adopt({"a.md": "Add the position."})
    assert ranked(brain, query) == expected


def test_only_a_language_that_makes_compounds_is_searched_by_their_halves(vault, adopt, brain):
    adopt({"a.md": "Das Modul hat einen Selektor.", "b.md": "I was not able to pass on a word."})
    assert [ranked(brain, query) for query in ("Selektormodul", "password", "notable")] == [[], [], []]
    policy = vault.path / "_garner/policy.md"
    policy.write_text(policy.read_text().replace("language: english", "language: german"))
    assert ranked(brain, "Selektormodul") == ["a.md"]
    assert brain.ask("Selektormodul", keyword=True).status != "answered"


def test_an_english_question_loses_its_stop_words_in_a_vault_of_another_language(vault, adopt, brain):
    adopt({"a.md": "How do I do this, and how do I do that?", "b.md": "Glaze the pot.", "c.md": "Der Not gehorchend."})
    policy = vault.path / "_garner/policy.md"
    policy.write_text(policy.read_text().replace("language: english", "language: german"))
    assert ranked(brain, "How do I glaze?") == ["b.md"]
    assert ranked(brain, "Not Ofen") == ["c.md"]


def test_what_happened_in_a_month_may_be_written_down_in_the_next(adopt, brain):
    adopt({f"{day}.md": "We fired the kiln." for day in ("2026-01-20", "2026-06-20")})
    assert ranked(brain, "kiln in May 2026")[0] == "2026-06-20.md"


def test_meaning_goes_by_the_mended_word(model, adopt, brain):
    adopt({"a.md": "The physician came.", "b.md": "See a doctor at the clinic.", "c.md": "Physics of the piano."})
    assert [hit.path for hit in brain.search("physcian").hits][:2] == ["a.md", "b.md"]


GERMAN = "Wir haben die Bücher für das Kind gekauft, weil es sie nicht in der Schule bekommt. "
SPANISH = "Compramos los libros para el niño porque no se los dan en la escuela del barrio. "
ENGLISH = "We bought the books for the child, because she does not get them from the school. "


@pytest.mark.parametrize(
    ("notes", "query", "found_by_stem"),
    [([GERMAN] * 3, "Buch", True), ([SPANISH] * 3, "comprar", True), ([GERMAN, ENGLISH, ENGLISH], "Buch", False)],
)
def test_init_picks_the_language_of_most_notes(tmp_path, notes, query, found_by_stem):
    (folder := tmp_path / "foreign").mkdir()
    for number, text in enumerate(notes):
        (folder / f"{number}.md").write_text(text * 4, encoding="utf-8")
    with Brain.init(folder) as brain:
        brain.adopt(".")
        assert bool(ranked(brain, query)) == found_by_stem


def test_unvetted_text_is_counted_and_shown_only_to_an_owner_who_asks(vault, adopt, brain, agent):
    adopt({"Kiln.md": "The kiln door sticks."})
    vault.write("Inbox/guess.md", "Maybe the kiln door is warped.")
    vault.write("Inbox/stray.md", "Paint the door.")
    result = agent.search("kiln door", keyword=True)
    assert ([hit.path for hit in result.hits], result.unvetted_matches) == (["Kiln.md"], 1)
    assert [(hit.path, hit.vetted) for hit in brain.search("warped", unvetted=True).hits] == [("Inbox/guess.md", False)]
    with pytest.raises(RefusedError):
        agent.search("warped", unvetted=True)


@pytest.mark.parametrize("keyword", [True, False])
def test_private_text_changes_nothing_for_an_agent(model, vault, adopt, brain, agent, keyword):
    adopt({"a.md": "Glaze the bowl.", "b.md": "Trim the bowl and the mug."})
    before = agent.search("glaze mug zebras", keyword=keyword)
    adopt({f"p{n}.md": "---\nvisibility: private\n---\nGlaze mug zebra." for n in range(80)})
    vault.write("Inbox/p.md", "---\nvisibility: private\n---\nGlaze mug zebra.")
    assert replace(agent.search("glaze mug zebras", keyword=keyword), id=before.id) == before
    assert "p0.md" in found(brain, "zebra")


def test_spaces_are_scored_as_one(vault, adopt, tmp_path):
    adopt({f"{n}.md": "red clay" for n in range(9)} | {"x.md": "blue sand"})
    (tmp_path / "second").mkdir()
    with Brain.init(tmp_path / "second") as second:
        (second.root / "x.md").write_text("red clay")
        second.adopt(".")
    with Brain(Actor(), [("one", FolderStore(vault.path)), ("two", FolderStore(second.root))]) as both:
        hits = both.search("clay", keyword=True, limit=20).hits
    assert {hit.space for hit in hits} == {"one", "two"}
    assert len({hit.score for hit in hits}) == 1


def test_meaning_finds_a_paraphrase(model, adopt, brain):
    adopt({"a.md": "The physician prescribed antibiotics.", "b.md": "Prune roses in March."})
    result = brain.search("what medicine did my doctor give")
    assert (result.mode, result.notice, result.hits[0].path) == ("hybrid", None, "a.md")


@pytest.mark.parametrize(("keyword", "unwanted"), [(True, "numpy"), (True, "onnxruntime"), (False, "huggingface_hub")])
def test_search_imports_only_what_it_needs(model, vault, adopt, keyword, unwanted):
    adopt({"Kiln.md": "Heat slowly."})
    script = f"""
import sys, garner
assert garner.Brain.open(sys.argv[1]).ask("heat", keyword={keyword}).citations
assert {unwanted!r} not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, vault.path], check=True)
