import pytest
from import_samples import calendar, card, event, mail, mbox
from support import found

from garner.errors import InputError, NotFoundError, RefusedError
from garner.intake import ingest


def counts(result):
    return result.added, result.known, result.failed


def stored(vault):
    return "".join(file.read_text() for file in sorted((vault.path / "_garner").rglob("*")) if file.is_file())


def places(brain):
    hits = brain.search("swim", keyword=True).hits
    return [place for hit in hits for place in ("Lido", "Baths") if place in hit.text]


def test_an_import_is_capture_until_it_is_trusted(brain, agent, files):
    file = files.write("a.eml", mail("---\ntype: permanent\nsummary: kiln\nsource: me\n---\nThe kiln is mended."))
    paths = brain.ingest(file).paths
    assert (found(brain, "kiln"), found(brain, "kiln", unvetted=True)) == ([], paths)
    trusted = brain.ingest(file, trust=True)
    assert (counts(trusted), found(agent, "kiln")) == ((0, 1, []), paths)
    brain.undo(trusted.id)
    assert found(brain, "kiln") == []


def test_only_the_owner_imports_or_trusts(agent, files):
    for call in (lambda: agent.ingest(files.path), lambda: agent.trust(sender="a@example.org"), agent.read_sources):
        with pytest.raises(RefusedError):
            call()


def test_nothing_is_added_twice(brain, vault, files):
    letter = mail("Ready.\nFrom now on, café.")
    texts = {"a.eml": letter, "a.ics": calendar(event()), "a.vcf": card("FN:Åda"), "a.txt": "One\n\nTwo\n"}
    assert counts(brain.ingest([files.write(name, text) for name, text in texts.items()], trust=True)) == (4, 0, [])
    before = stored(vault)
    for name, text in texts.items():
        files.write(f"again/other {name.upper()}", "\ufeff" + text.replace("\n", "\r\n"))
    files.write("again/all.mbox", mbox(letter.replace("\nFrom now", "\n>From now")))
    files.write("again/Maildir/cur/1799.host", letter)
    files.write("again/later.ics", calendar(event(stamp="20270301")))
    assert counts(brain.ingest(files.path / "again", trust=True)) == (0, 7, [])
    assert stored(vault) == before


def test_secrets_reach_no_record(brain, vault, files):
    secret = "password=FAKEpw1"
    files.write(f"{secret}.eml", mail(secret, subject=secret, sender=f'"{secret}" <a@example.org>'))
    files.write("a.ics", calendar(event(secret, f"LOCATION:{secret}", f"DESCRIPTION:{secret}"), name=secret))
    files.write("a.vcf", card("FN:Ada", "URL:https://u:FAKEpw1@example.org", f"NICKNAME:{secret}"))
    assert counts(brain.ingest(files.path, trust=True)) == (3, 0, [])
    assert "fakepw1" not in stored(vault).lower()


def test_a_sender_is_trusted_now_and_later_until_that_is_removed(brain, files):
    files.write("a.eml", mail())
    files.write("b.eml", mail(sender="eve@example.net"))
    adas, eves = brain.ingest(files.path, trust=True, sender="ADA@example.org").paths
    [later] = brain.ingest(files.write("c.eml", mail("The kiln broke."))).paths
    assert found(brain, "kiln") == sorted([adas, later])
    brain.trust(eves)
    removal = brain.trust(sender="ada@example.org", remove=True)
    brain.ingest(files.path, trust=True)
    assert found(brain, "kiln") == [eves]
    with pytest.raises(RefusedError, match="garner trust --sender"):
        brain.trust(adas)
    brain.undo(removal.id)
    assert found(brain, "kiln") == sorted([adas, eves, later])


def test_a_calendar_is_trusted_by_its_name(brain, files):
    files.write("a.ics", calendar(event("Swim")))
    files.write("b.ics", calendar(event("Swim gala"), name="Club"))
    family, club = brain.ingest(files.path, trust=True, calendar="family").paths
    assert found(brain, "swim") == [family]
    assert brain.trust(calendar="Club").paths == [club]
    with pytest.raises(NotFoundError, match="These are: "):
        brain.trust(calendar="Clubs")
    with pytest.raises(InputError, match="need --trust"):
        brain.ingest(files.path, calendar="Club")


def test_private_items_are_hidden_from_agents(brain, agent, files):
    brain.ingest(files.write("a.ics", calendar(event("Kiln", "CLASS:CONFIDENTIAL"))), trust=True)
    letter = brain.ingest(files.write("a.eml", mail()), trust=True).paths
    assert found(agent, "kiln") == letter
    assert counts(brain.ingest(files.path / "a.eml", private=True)) == (0, 1, [])
    assert (found(agent, "kiln"), len(found(brain, "kiln"))) == ([], 2)


def test_the_latest_edit_of_an_event_counts(brain, files):
    def export(place, stamp):
        file = files.write("a.ics", calendar(event("Swim", f"LOCATION:{place}", stamp=stamp)))
        return brain.ingest(file, trust=True).added, places(brain)

    assert export("Lido", "20270101") == (1, ["Lido"])
    assert export("Baths", "20270101") == (1, ["Baths"])  # an edit that wasn't marked
    assert export("Lido", "20270101") == (0, ["Baths"])  # the old file again
    assert export("Lido", "20270201") == (1, ["Lido"])  # changed back
    assert export("Lido", "20270301") == (0, ["Lido"])
    brain.trust(found(brain, "swim"), remove=True)
    assert places(brain) == []


def test_a_mailbox_is_committed_in_batches(brain, files, monkeypatch):
    monkeypatch.setattr(ingest, "BATCH_ITEMS", 2)
    steps = []
    file = files.write("a.mbox", mbox(*(mail(f"Firing {number % 4}") for number in range(5))))
    result = brain.ingest(file, trust=True, progress=lambda doing, done, total: steps.append(done / total))
    assert (counts(result), len(result.changes), len(found(brain, "firing")), steps[-1]) == ((4, 1, []), 3, 4, 1)


def test_the_vaults_own_notes_are_not_imported(brain, vault):
    vault.write("Kiln.md", "The kiln.")
    vault.write("Mail/a.eml", mail())
    result = brain.ingest(vault.path)
    assert counts(result) == (1, 0, [])
    assert [problem.cause for problem in result.skipped] == [
        "it is a note of this vault, and needs no importing. `garner adopt` vets it.",
        "it is Garner's own.",
    ]


def test_a_forgotten_item_is_not_imported_again(brain, files):
    file = files.write("a.eml", mail())
    brain.forget(brain.ingest(file).paths[0])
    again = brain.ingest(file, trust=True)
    assert (again.added, again.forgotten, found(brain, "kiln", unvetted=True)) == (0, 1, [])


def test_the_command_finishes_the_good_files_and_names_the_bad(garner, vault, files):
    files.write("a.eml", mail())
    files.write("photo.jpg", "")
    bad = files.write("b.txt", "")
    result = garner("ingest", str(files.path), json=True)
    assert (result["added"], result["failed"]) == (1, [{"path": str(bad), "cause": "it is empty."}])
    assert [problem["path"] for problem in result["skipped"]] == [str(files.path / "photo.jpg")]
    assert garner("trust", *result["paths"]).stdout.startswith("1 item can be cited.\nTo take it back: garner undo ")
    done = garner("ingest", str(bad))
    assert (done.returncode, done.stderr) == (1, f"{bad}: it is empty.\nError: Nothing could be read.\n")


def test_a_folder_of_exports_in_any_order_gives_the_latest(brain, files):
    for name, place, stamp in (("a", "Lido", "20270101"), ("b", "Lido", "20270301"), ("c", "Baths", "20270201")):
        files.write(f"{name}.ics", calendar(event("Swim", f"LOCATION:{place}", stamp=stamp)).replace("\n", " \n"))
    assert (brain.ingest(files.path, trust=True).added, places(brain)) == (2, ["Lido"])
    assert counts(brain.ingest(files.path)) == (0, 3, [])


def test_events_that_only_share_a_careless_uid_both_count(brain, files):
    for title in ("Swim", "Swim gala"):
        files.write(f"{title}.ics", calendar(event(title, uid="1"), name="").replace("@example.org", ""))
    assert sorted(brain.ingest(files.path, trust=True).paths) == found(brain, "swim")
