import pytest
from dream_samples import log
from forgetting.leftovers import event, left, mail, values
from support import CONTRACT, found

from garner.errors import GarnerError, InputError, NotFoundError, RefusedError, StaleError
from garner.index.forgotten import Forgotten, Tombstone


@pytest.mark.parametrize(
    ("name", "named", "not_named"),
    [
        (
            "zebra-417",
            ["A ZEBRA 417.", "zebra417", "zebra_417", "见zebra417了"],
            ["zebra-4170", "zebra 41", "zebras 417"],
        ),
        ("Adam", ["Adam's", "[[adam]]"], ["a dam", "madam"]),
        ("Zoë Hart", ["zoe\n  hart", "ZoeHart", "Zoe\u0308 Hart"], ["Zoe", "Zoe Hartley"]),
        ("王明", ["明天和王明开会", "王 明"], ["小王。明天", "王小明"]),
        ("राम", ["राम आया"], ["रोम"]),
    ],
)
def test_a_name_is_found_as_whole_words(name, named, not_named):
    forgotten = Forgotten([Tombstone.of([name])])
    assert [text for text in named + not_named if forgotten.named_in(text)] == named


def test_a_subject_goes_from_every_file_and_is_not_learned_again(vault, brain, agent, tmp_path):
    letters = [mail(tmp_path, "code", "The gate code is Zebra-417, says the quokka."), mail(tmp_path, "fete", "Jam.")]
    secret, other = brain.ingest(letters, trust=True).paths
    brain.remember("Gate", "code name", "zebra 417")
    brain.remember("Gate", "colour", "green")
    brain.reject(agent.propose("Gate", "keeper", "quokka", evidence=secret, quote="says the quokka").card)
    agent.propose("Gate", "label", "Zebra-417", evidence=secret, quote="The gate code is Zebra-417")
    brain.sync(keyword=True)
    assert any(place.is_dir() for place in left("zebra", vault))

    done = brain.forget("zebra-417")

    assert (len(done.items), done.remaining) == (2, 0)
    assert left("zebra", vault) == left("quokka", vault) == []
    assert brain.ingest(letters, trust=True).forgotten == 1
    with pytest.raises(GarnerError, match="forg"):
        brain.remember("Gate", "code", "ZEBRA417")
    assert (found(agent, "zebra-417"), found(agent, "jam"), values(brain, "Gate")) == ([], [other], ["green"])
    assert brain.review().cards == []
    brain.sync(keyword=True)
    assert left("zebra", vault) == []
    assert [check for check in brain.doctor().checks if check.status == "warning" and check.name != "vectors"] == []
    assert brain.compile().revisions == 0
    with pytest.raises(InputError, match="can't be undone"):
        brain.undo(done.id)


def test_notes_are_listed_and_keep_their_marks(vault, brain):
    vault.write("Zebra-417.md", "A demoted note.\n")
    vault.write("Gate.md", "It is green.\n\ncode:: zebra-417\n\nAsk for Zebra\n417 there.\n\ncolour:: green\n")
    brain.adopt(".")
    brain.demote("Zebra-417.md")
    before = vault.snapshot()
    done = brain.forget("zebra-417")
    assert [(place.path, place.line) for place in done.notes] == [
        ("Gate.md", 3),
        ("Gate.md", 5),
        ("Zebra-417.md", None),
    ]
    assert done.kept["demotion"] == 1
    assert (vault.snapshot(), found(brain, "demoted"), values(brain, "Gate")) == (before, [], ["green"])
    assert "zebra" not in str(brain.log()).lower()


def test_forgetting_again_clears_what_was_since_taken_out_of_notes(vault, brain):
    vault.write("Gate.md", CONTRACT + "The code is zebra-417.\n")
    brain.sync(keyword=True)
    brain.forget("zebra-417")
    brain.sync(keyword=True)
    vault.write("Gate.md", CONTRACT + "There is no code.\n")
    assert brain.forget("zebra-417").id is None
    assert left("zebra", vault) == []


def test_the_undo_text_of_a_file_edit_goes(vault, brain):
    captured = brain.capture("The code is zebra-417")
    brain.undo(captured.id)
    assert brain.forget("zebra-417").records["file-edit"]
    assert left("zebra", vault) == []


def test_aliases_go_along_unless_short_or_shared(vault, brain, tmp_path):
    vault.write("Zed Quillon.md", "---\naliases: [ZQ, Quillmaster, Captain]\n---\nA neighbour.\n")
    vault.write("Bo Marsh.md", "---\naliases: [Captain]\n---\nAnother.\n")
    brain.adopt(".")
    brain.ingest([mail(tmp_path, "one", "The Quillmaster called."), mail(tmp_path, "two", "The Captain of ZQ called.")])
    done = brain.forget("Zed Quillon")
    assert (done.names, done.passed_over) == (["Zed Quillon", "Quillmaster"], ["Captain", "ZQ"])
    assert [item.title for item in done.items] == ["one"]


@pytest.mark.parametrize("given", ["", "ab", "the", "2027", "王", "--", "assertion", "approved"])
def test_what_is_too_short_or_common_is_refused(brain, given):
    with pytest.raises(InputError, match="fuller name"):
        brain.forget(given)


@pytest.mark.parametrize("given", ["0123456789abcdef", "3fa9c1", "3fa9c1o27b44", "_garner/evidence/nothing"])
def test_a_mistyped_id_is_not_taken_for_a_name(brain, given):
    with pytest.raises(NotFoundError, match="--subject"):
        brain.forget(given)
    assert brain.log(action="forget") == []


def test_allowing_lifts_the_tombstone_and_brings_nothing_back(vault, brain):
    vault.write("Gate.md", CONTRACT + "label:: zebra-417\n\ncolour:: green\n")
    brain.remember("Gate", "motto", "zebra-417 for ever")
    brain.forget("zebra-417")
    with pytest.raises(NotFoundError):
        brain.allow("zebra")
    brain.allow("Zebra 417")
    brain.remember("Gate", "code", "zebra-417 again")
    assert values(brain, "Gate") == ["green", "zebra-417", "zebra-417 again"]


def test_an_older_version_does_not_return(brain, tmp_path):
    versions = [event(tmp_path, 1, "the old hall"), event(tmp_path, 2, "Zebra-417")]
    brain.ingest(versions, trust=True)
    brain.forget("zebra-417")
    brain.ingest(versions, trust=True)
    assert found(brain, "pottery") == []
    brain.ingest(event(tmp_path, 3, "the new hall"), trust=True)
    assert len(found(brain, "pottery")) == 1


def test_trust_in_a_sender_goes_and_distrust_stays(vault, brain, tmp_path):
    brain.ingest(mail(tmp_path, "one", "Hello.", "zebra417@example.org"), trust=True, sender="zebra417@example.org")
    brain.trust(sender="quokka9@example.org", remove=True)
    assert brain.forget("zebra417@example.org").records["trust"] == 1
    assert left("zebra", vault) == []
    assert brain.forget("quokka9@example.org").kept == {"distrust": 1}


def test_a_named_source_keeps_no_note_of_it(vault, brain, tmp_path):
    (folder := tmp_path / "post").mkdir()
    mail(folder, "fete", "Jam.")
    (folder / "zebra-417.ics").write_text("no calendar")
    brain.ingest(folder, name="post")
    assert left("zebra", vault)
    brain.forget("zebra-417")
    assert (left("zebra", vault), [source.name for source in brain.sources()]) == ([], ["post"])


def test_no_more_goes_than_was_shown(brain, tmp_path):
    shown = brain.preview_forget("zebra-417")
    brain.ingest(mail(tmp_path, "code", "It is zebra-417."))
    with pytest.raises(StaleError):
        brain.forget("zebra-417", shown=shown)


def test_only_the_owner_may(agent):
    for call in (agent.forget, agent.preview_forget, agent.allow, lambda _: agent.log()):
        with pytest.raises(RefusedError):
            call("zebra-417")


def test_a_conversation_that_goes_on_brings_no_forgotten_subject_back(vault, brain, tmp_path):
    turns = ["We decided to call the glaze zebra-417.", "Noted."]
    brain.dream(log(tmp_path, *turns, name="talk"))
    brain.sync(keyword=True)
    assert any(place.is_dir() for place in left("zebra", vault))
    brain.forget("zebra-417")
    brain.ingest(log(tmp_path, *turns, "We decided to buy more Zebra 417.", "Noted.", name="talk"))
    brain.ingest(log(tmp_path, *turns, name="again"))
    assert (brain.dream().cards, brain.sync(keyword=True).problems, left("zebra", vault)) == ([], [], [])


def test_a_name_is_found_after_any_number_of_phrase_ligatures():
    from garner.upkeep.forget.subjects import naming

    phrase = "\ufdfa"
    assert naming(f"Ahmad {phrase}").named_in(f"{phrase * 500} {f'Omar {phrase} ' * 9} Ahmad {phrase}")
