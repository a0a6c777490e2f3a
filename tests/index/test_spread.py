"""Work on other cores gives what it gives on one."""

import os
import sqlite3

import pytest

from garner import forks
from garner.home import home
from garner.index import spread as spreading

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def spread(work, items, sent, returned):
    return spreading.spread(lambda run: [*map(work, run)], items, lambda item: len(str(item)), sent, returned)


@pytest.fixture
def forking(monkeypatch):
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    monkeypatch.setattr(forks, "available", lambda: True)


def test_large_items_are_not_worked_on_together():
    sizes = [10, 10, 10**7, 10**7, 10]
    runs = spreading.spread(lambda run: [run], sizes, lambda size: size, list[int], list[list[int]])
    assert list(runs) == [[10, 10, 10**7], [10**7], [10]]


def test_a_library_call_never_forks():
    assert set(spread(lambda _: os.getpid(), range(3000), list[int], list[int])) == {os.getpid()}


def test_results_come_in_order_and_no_child_is_left(forking):
    results = list(spread(lambda item: (item, os.getpid()), range(3050), list[int], list[tuple[int, int]]))
    assert [item for item, _ in results] == list(range(3050))
    children = {pid for _, pid in results} - {os.getpid()}
    assert children
    for pid in children:
        with pytest.raises(ChildProcessError):
            os.waitpid(pid, os.WNOHANG)


def test_the_work_of_a_child_that_dies_is_done_again(forking):
    parent = os.getpid()

    def work(item):
        return os._exit(1) if item == 900 and os.getpid() != parent else item

    assert list(spread(work, range(2000), list[int], list[int])) == list(range(2000))


def test_work_done_meanwhile_is_done_again_if_its_child_dies(forking):
    parent = os.getpid()
    with spreading.meanwhile(os.getpid, int) as result:
        assert result() != parent
    with spreading.meanwhile(lambda: parent if os.getpid() == parent else os._exit(1), int) as result:
        assert result() == parent


def test_an_error_in_a_child_is_raised_in_the_parent(forking):
    with pytest.raises(ZeroDivisionError):
        list(spread(lambda item: 1 // (item - 900), range(2000), list[int], list[int]))


def test_children_are_forked_before_the_first_result(forking, monkeypatch):
    results = spread(lambda item: item, range(2000), list[int], list[int])
    assert next(results) == 0
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("The caller may have threads by now."))
    assert list(results) == list(range(1, 2000))


def test_batches_larger_than_a_pipe_get_through(forking):
    items = [str(number) * 10_000 for number in range(700)]
    assert list(spread(lambda item: item, items, list[str], list[str])) == items


def test_children_can_do_every_stage(forking, monkeypatch, vault, brain):
    """A child that can't decode its batch would only make things slow, unnoticed."""
    replies, wait = [], forks.Child.wait
    monkeypatch.setattr(forks.Child, "wait", lambda child: replies.append(wait(child)) or replies[-1])
    for number in range(150):
        vault.write(f"Notes/{number}.md", f"Fact {number}.")
    brain.demote(["Notes/99.md"])
    brain.adopt(["Notes"], standing=True)
    brain.adopt(["Notes"])
    assert brain.sync(keyword=True).vetted >= 149
    assert len(replies) >= 8
    assert None not in replies


def test_the_program_builds_the_rows_that_the_library_does(bare_vault, garner):
    def rows():
        db = sqlite3.connect(next(home().glob("spaces/*/index/rows.sqlite")))
        found = [db.execute(f"SELECT * FROM {table}").fetchall() for table in ("notes", "documents", "passages")]
        db.close()
        return found

    for number in range(300):
        (bare_vault.path / f"{number}.md").write_text(f"# Note {number}\n\nFact {number}.\n\nOr not (speculation)\n")
    for arguments in ["init"], ["adopt", "."], ["sync", "--keyword"]:
        garner(*arguments, json=True)
    forked = rows()
    next(home().glob("spaces/*/index/rows.sqlite")).unlink()
    with bare_vault.open() as brain:
        brain.sync(keyword=True)
    assert rows() == forked
