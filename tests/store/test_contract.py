"""What every store must do."""

import pytest
from msgspec import Raw

from garner.errors import GarnerError, InputError, NotFoundError, StaleError
from garner.rules.constitution import Action, Actor
from garner.store.change import Change, content_hash
from garner.store.folder import FolderStore
from garner.store.protocol import FileWrite, Record


@pytest.fixture(params=["folder", "postgres"])
def store(request, bare_vault):
    if request.param == "postgres":
        return request.getfixturevalue("postgres_store")
    made = FolderStore(bare_vault.path)
    made.create()
    return made


def event():
    return Change(Actor(), Action.CAPTURE).event()


def put(store, path, data, before=None):
    store.commit(None, [FileWrite(path, data, before and content_hash(before))], (), [event()])


def test_a_commit_comes_back_whole(store):
    record, happened = Record("r1", "thing", Raw('{"text":"预算\\n"}'.encode())), event()
    store.commit(None, [FileWrite("A/Đà Lạt 🌱.md", b"hi\r\n", None)], [record], [happened])

    changes = store.changes(None)

    assert [(file.path, file.size) for file in changes.files] == [("A/Đà Lạt 🌱.md", 4)]
    assert [r for segment in changes.segments for r in segment.records] == [record]
    assert [e for segment in changes.segments for e in segment.events] == [happened]
    assert store.read("A/Đà Lạt 🌱.md") == b"hi\r\n"


def test_changes_tell_only_of_what_is_new(store):
    put(store, "a.md", b"a")
    cursor, later = store.changes(None).cursor, event()
    store.commit(cursor, [FileWrite("a.md", None, content_hash(b"a")), FileWrite("b.md", b"b", None)], (), [later])

    changes = store.changes(cursor)

    assert ([file.path for file in changes.files], list(changes.removed)) == (["b.md"], ["a.md"])
    assert [e for segment in changes.segments for e in segment.events] == [later]
    assert not store.is_current(cursor, ())
    assert store.is_current(changes.cursor, ())


def test_a_stale_cursor_is_refused_and_nothing_is_written(store):
    cursor = store.changes(None).cursor
    put(store, "a.md", b"a")
    with pytest.raises(StaleError):
        store.commit(cursor, [FileWrite("b.md", b"b", None)], (), [event()])
    with pytest.raises(NotFoundError):
        store.read("b.md")


def test_a_file_is_written_only_over_what_was_read(store):
    put(store, "a.md", b"theirs")
    with pytest.raises(StaleError, match="changed since"):
        store.commit(None, [FileWrite("b.md", b"b", None), FileWrite("a.md", b"mine", content_hash(b"old"))], (), ())
    assert [file.path for file in store.changes(None).files] == ["a.md"]
    assert store.read("a.md") == b"theirs"


@pytest.mark.parametrize("name", ["Log.md", "log.md", "LOG.MD"])
def test_a_new_file_never_takes_an_existing_name(store, name):
    put(store, "Log.md", b"first")
    with pytest.raises(StaleError, match="already exists"):
        put(store, name, b"second")
    assert store.read("Log.md") == b"first"


@pytest.mark.parametrize("path", ["../outside.md", "a/../../outside.md", "/outside.md", "..\\outside.md", "C:\\x.md"])
def test_paths_out_of_the_space_are_refused(store, path):
    with pytest.raises(InputError):
        store.read(path)
    with pytest.raises(InputError):
        put(store, path, b"x")


def test_a_write_that_fails_takes_the_others_with_it(store):
    put(store, "a.md", b"a")
    with pytest.raises(GarnerError):
        store.commit(None, [FileWrite("b.md", b"b", None), FileWrite("a.md/c.md", b"c", None)], (), [event()])
    assert [file.path for file in store.changes(None).files] == ["a.md"]
