import pytest
from support import CONTRACT, at_a_terminal


def test_a_first_day(bare_vault, garner):
    bare_vault.write("Home/Boiler.md", "# Boiler\n\nThe boiler is serviced every October by Hartley Heating.\n")
    assert "This adopted nothing" in garner("init").stdout
    assert garner("search", "boiler", "--keyword", json=True)["hits"] == []
    assert garner("adopt", ".", json=True)["adopted"] == ["Home/Boiler.md"]
    scribble = garner("capture", "-", input="boiler is serviced in March??", json=True)["path"]

    synced = garner("sync", "--keyword", cwd=bare_vault.path / "Home", json=True)
    assert (synced["notes"], synced["vetted"], synced["skipped"]) == (2, 1, [])
    [hit] = garner("search", "boiler", "serviced", "--keyword", json=True)["hits"]
    assert {"path", "title", "text", "lines", "date", "author", "hash", "vetted"} <= hit.keys()
    assert (hit["path"], hit["lines"][1], hit["vetted"]) == ("Home/Boiler.md", 3, True)
    answer = garner("ask", "When is the boiler serviced?", "--keyword").stdout
    assert "October" in answer and "March" not in answer and "Unvetted text in 1 note also matches" in answer
    assert "not citable" in garner("search", "boiler", "--unvetted").stdout
    assert garner("why", scribble, json=True)["reason"] == "It is in Inbox, a capture folder."
    assert "Hartley" in garner("read", "Boiler").stdout
    assert garner("doctor").returncode == 0

    change = garner("demote", "Home").stdout.split()[-1]
    nothing = garner("search", "boiler", "--keyword")
    assert (nothing.returncode, nothing.stdout.split("\n")[0]) == (0, "Nothing in your vetted notes matches.")
    assert "Took back the demote" in garner("undo", change).stdout


def test_the_vault_comes_from_the_option_or_the_environment(vault, garner, tmp_path):
    assert garner("sync", "--keyword", "--vault", str(vault.path), cwd=tmp_path, json=True)["notes"] == 0
    assert garner("sync", "--keyword", cwd=tmp_path, env={"GARNER_VAULT": str(vault.path)}, json=True)["notes"] == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["search", "x", "--vault", "nowhere"], "is not a folder"),
        (["search", "x", "--limt", "3"], "no option --limt"),
        (["search", "x", "--since", "soon"], "YYYY-MM-DD"),
        (["why", "Nope.md"], "There is no note"),
        (["promote", "A.md"], "--summary and --source"),
    ],
)
def test_errors_go_to_stderr_and_say_what_to_do(vault, garner, arguments, advice):
    vault.write("A.md", "x")
    done = garner(*arguments, "--json")
    assert (done.returncode > 0, done.stdout) == (True, "")
    assert advice in done.stderr and "Traceback" not in done.stderr


def test_an_unprepared_folder_is_an_error_not_an_empty_result(garner):
    done = garner("search", "x")
    assert done.returncode == 1 and "garner init" in done.stderr


def test_text_stays_text(vault, garner):
    vault.write("Đà Lạt 🌱.md", CONTRACT + "Run mkdir -p at Đà Lạt 🌱 \x1b[2J[bold]now")
    windows = {"PYTHONIOENCODING": "cp1252"}
    shown = garner("search", "-p", "--keyword", env=windows).stdout
    assert "Đà Lạt 🌱.md:6" in shown and "[bold]now" in shown and "\x1b" not in shown
    path = garner("capture", "-", input="- [ ] Đà Lạt 🌱", env=windows, json=True)["path"]
    assert vault.read(path).endswith("\n- [ ] Đà Lạt 🌱\n")
    assert vault.read(garner("capture", "- [ ] call --as is", json=True)["path"]).endswith("\n- [ ] call --as is\n")


def test_init_and_promote_ask_at_a_terminal(bare_vault):
    for path in ("Craft/Firing.md", "Inbox/Idea.md", "Work/Plan.md"):
        bare_vault.write(path, f"The kiln shelves, in {path}")

    shown = at_a_terminal(bare_vault, ["init"], [("Adopt which?", "9\n"), ("from 1 to 3", "1\n")])
    assert "a capture folder, never cited" in shown and "Adopted 1 note" in shown

    dialogue = [
        ("Type", "decision\n"),
        ("Summary", "kiln\n"),
        ("concludes", "We buy new shelves.\n"),
        ("Source", "Ada\n"),
    ]
    dialogue += [("Link it to Craft/Firing.md?", "y\n"), ("File it in [Craft]", "\n"), ("Name", "Shelves\n")]
    at_a_terminal(bare_vault, ["promote", "Inbox/Idea.md"], dialogue)
    with bare_vault.open() as brain:
        note = brain.read("Craft/Shelves.md")
        assert (note.summary, note.links) == ("We buy new shelves.", ["Craft/Firing.md"])
        assert not brain.why("Work/Plan.md").vetted
