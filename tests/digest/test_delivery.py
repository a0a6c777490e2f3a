import socket
import sys
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy

import pytest
import time_machine
from aiosmtpd.controller import Controller
from support import CONTRACT, stored

from garner.errors import InputError, RefusedError

TOKEN = "made-up-T0KEN"
SKILL = "---\nname: kiln-firing\ndescription: How to fire the kiln.\n---\n\nOpen the vent first.\n"


def assign(brain, question, person="Ada", asker=None):
    (asker or brain).record_gap(question)
    brain.assign_gap(next(gap.id for gap in brain.gaps().gaps if gap.question == question), person)


def test_a_failure_is_kept_shown_and_retried_and_the_url_is_never_shown(vault, brain, garner, hook):
    runs = [garner("notify", "add", "team", "--only", "gaps", input=hook.url + "\r\n")]
    assign(brain, "Who services the boiler?")
    hook.status = 500
    runs += [garner("notify", "send"), garner("notify"), garner("notify", "--json")]
    assert [run.returncode for run in runs] == [0, 1, 0, 0]
    assert "1 unsent" in runs[2].stdout
    assert "500" in brain.digest().undelivered[0]
    assert not any(TOKEN in run.stdout + run.stderr for run in runs)
    assert TOKEN.encode() not in b"".join(stored(vault).values())
    hook.status = 200
    assert (brain.deliver().sent, brain.deliver().sent, brain.digest().undelivered) == (1, 0, [])
    assert "Who services the boiler?" in hook.got[0]
    brain.remove_destination("team")
    assert brain.destinations() == []


def test_the_week_and_each_notice_go_once_if_the_policy_allows(vault, brain, hook):
    brain.add_destination("me", hook.url)
    brain.approve(brain.propose_skill(SKILL).card)
    vault.set_policy("proactive_delivery: false")
    assert (brain.deliver().switched_off, hook.got) == (True, [])
    vault.set_policy("proactive_delivery: true")
    assert (brain.deliver().sent, brain.deliver().sent) == (2, 0)
    assert "kiln-firing" in hook.got[0]
    with time_machine.travel(datetime.now(UTC) + timedelta(7)):
        assert brain.deliver().sent == 1
    assert "Changes to skills: 1" in hook.got[-1]


def test_nothing_private_or_sensitive_leaves(vault, brain, agent, hook):
    vault.write("Private/Zanzibar.md", CONTRACT + "We may sell the studio to Quillon.\n")
    brain.add_destination("me", hook.url)
    for question in ("Is Zanzibar on?", "Will Quillon take the studio?", "What is Bo's salary?", "Is Bo diabetic?"):
        assign(brain, question, asker=agent)
    assert brain.deliver().sent == 5
    assert not any(word in "".join(hook.got) for word in ("Zanzibar", "Quillon", "salary", "diabetic"))


def test_mail_holds_a_persons_gaps_as_text(brain):
    class Handler:
        async def handle_DATA(self, server, session, envelope):
            got.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        got, port = [], free.getsockname()[1]
    server = Controller(Handler(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        url = f"mailto://127.0.0.1:{port}?from=garner@example.invalid&to=ada@example.invalid"
        brain.add_destination("ada", url, topics=["gaps"], person="ada")
        assign(brain, "Is <b>Đà Lạt</b> open, @everyone?")
        assign(brain, "Who services the boiler?", "Bo")
        assert (brain.deliver().sent, brain.test_destination().sent) == (1, 1)
    finally:
        server.stop()
    assert got[0].get_content_type() == "text/plain"
    assert "Is <b>Đà Lạt</b> open, @\u200beveryone?" in got[0].get_content()


def test_bad_set_up_says_what_to_do(brain, agent, hook, monkeypatch):
    for name, url in (("me", f"nosuch://{TOKEN}"), ("me", ""), (hook.url, "me")):
        with pytest.raises(InputError) as raised:
            brain.add_destination(name, url)
        assert TOKEN not in str(raised.value)
    with pytest.raises(RefusedError):
        agent.add_destination("me", hook.url)
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(InputError, match="pip install 'apprise"):
        brain.add_destination("me", hook.url)
