"""What an owner can do to a team, and what nobody else can."""

import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from team import grow_stale, running

from garner.errors import RefusedError
from garner.rules.constitution import POLICY_PATH, Action, Actor
from garner.rules.policy import Policy
from garner.server import budgets
from garner.server.identity import people, tenants
from garner.server.node.grants import granted
from garner.server.pages import admin, admin_budgets
from garner.server.principal import TeamRole
from garner.store.change import Change, commit
from garner.store.postgres.store import PostgresStore


def policy_hash(browser):
    return re.search(r'name="hash" value="(\w+)"', browser.get("/admin/policy").text)[1]


def unpacked(download):
    with zipfile.ZipFile(io.BytesIO(download.content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_only_an_owner_reaches_any_admin_route(team):
    rafi, routes = team.reviewer.browser(), [*admin.routes, *admin_budgets.routes]
    for route in routes:
        answer = rafi.submit(route.path) if "POST" in route.methods else rafi.get(route.path)
        assert (route.path, answer.status_code, "Only an owner" in answer.text) == (route.path, 403, True)


def test_a_new_role_or_a_suspension_holds_from_the_next_request(team):
    olive, mina, session = team.owner.browser(), team.member, team.member.browser()
    assert mina.post("harvest").status_code == 403
    olive.submit("/admin/role", member=mina.person.id, role="reviewer")
    assert mina.post("harvest").status_code == 200
    mina.call("remember", "mine", subject="Kiln", predicate="colour", value="teal")
    assert "Mina is suspended" in olive.submit("/admin/suspend", member=mina.person.id).text
    assert [mina.post("pages", token=token).status_code for token in (mina.token, mina.agent_token)] == [401, 401]
    assert session.get("/").url.path == "/signin"
    olive.submit("/admin/suspend", member=mina.person.id, restore="1")
    assert "teal" in mina.post("page", "mine", name="Kiln").text


def test_a_team_keeps_an_owner(team):
    olive, me = team.owner.browser(), team.owner.person.id
    for path, form in [("role", {"role": "member"}), ("suspend", {}), ("remove", {"confirm": "Olive"})]:
        assert "only owner" in olive.submit(f"/admin/{path}", member=me, **form).text
    broker, owners = team.server.node.broker, [team.owner.person, team.add("Otto", "owner").person]
    with ThreadPoolExecutor(2) as pool:
        tries = [pool.submit(people.set_role, broker, one, TeamRole.MEMBER) for one in owners]
    assert [type(one.exception()) for one in tries].count(RefusedError) == 1
    assert sorted(one.role for one in people.listed(broker, team.tenant.id)) == ["member", "owner"]


def test_an_owner_cannot_invite_themselves_into_someone_s_space(team):
    for name in (team.member.name, " mINA "):
        assert team.owner.browser().submit("/admin/invite", name=name, role="member").status_code == 400


@pytest.mark.parametrize("name", ["", "a" * 81, "a\0b", "evil\u202e"])
def test_a_name_must_be_plain(team, name):
    assert team.owner.browser().submit("/admin/invite", name=name, role="member").status_code == 400


def test_exporting_needs_a_fresh_sign_in_and_takes_one_space(team):
    for member, space, value in [
        (team.owner, "team", "ochre"),
        (team.owner, "mine", "sienna"),
        (team.member, "mine", "teal"),
    ]:
        member.call("remember", space, subject="Kiln", predicate="colour", value=value)
    olive = team.owner.browser()
    for path, expected in [("/admin/export", [b"ochre"]), ("/account/export", [b"sienna"])]:
        for within in ("mine", "team"):
            held = unpacked(olive.submit(path, within=within))
            assert [word for word in (b"ochre", b"sienna", b"teal") if word in held] == expected
    grow_stale(olive, team.server)
    assert [olive.submit(path).status_code for path in ("/admin/export", "/account/export")] == [403, 403]
    assert "/signin?again=1" in olive.get("/admin/data").text


def test_erasing_needs_a_fresh_sign_in_and_the_name(team):
    stale, broker, mina = team.owner.browser(), team.server.node.broker, team.member
    removal = {"member": mina.person.id, "confirm": "Mina"}
    grow_stale(stale, team.server)
    assert stale.submit("/admin/remove", **removal).status_code == 403
    assert stale.submit("/admin/delete", confirm=team.tenant.name).status_code == 403
    olive = team.owner.browser()
    assert olive.submit("/admin/remove", **removal | {"confirm": "Olive"}).status_code == 400
    assert olive.submit("/admin/delete", confirm="yes").status_code == 400
    assert mina.post("pages").status_code == 200

    assert "Mina is removed" in olive.submit("/admin/remove", **removal).text
    assert mina.post("pages").status_code == 401
    assert broker.rows("SELECT 1 FROM heads WHERE space = %s", (mina.person.own,)) == []
    assert "is deleted" in olive.submit("/admin/delete", confirm=team.tenant.name).text
    assert team.owner.post("pages").status_code == 401
    assert team.tenant.id not in [one.id for one in tenants.listed(broker)]


def test_the_team_s_policy_binds_private_spaces_and_only_an_owner_changes_it(team):
    olive, mina = team.owner.browser(), team.member
    opened, closed = policy_hash(olive), "---\nagents_may_capture: false\n---\n"
    broken = olive.submit("/admin/policy", text="---\nagents_may_captur: no\n---\n", hash=opened)
    assert broken.status_code == 400 and "was not changed" in broken.text and "agents_may_captur: no" in broken.text
    assert mina.post("capture", "mine", mina.agent_token, text="Milk").status_code == 200
    assert "is in force" in olive.submit("/admin/policy", text=closed, hash=opened).text
    assert mina.post("capture", "mine", mina.agent_token, text="Eggs").status_code == 403
    assert olive.submit("/admin/policy", text="---\nversion: 2\n---\n", hash=opened).status_code == 409
    change = re.search(r'"id":"(\w+)"', team.reviewer.post("log", action="policy").text)[1]
    assert "can't be undone" in team.reviewer.post("undo", change=change).text


def test_an_owner_can_mend_a_policy_that_cannot_be_read(team):
    olive, node = team.owner.browser(), team.server.node
    with granted(node.broker, writes=[team.tenant.shared]):
        store, change = PostgresStore(node.serving, team.tenant.shared), Change(Actor(), Action.POLICY)
        change.write(POLICY_PATH, store.read(POLICY_PATH).decode(), "---\nof_a_later_release: 1\n---\n")
        commit(store, None, change)
    assert "of_a_later_release" in team.owner.post("search", query="kiln").json()["message"]
    assert "Nothing is cited or written" in olive.get("/admin/policy").text
    olive.submit("/admin/policy", text="---\nversion: 2\n---\n", hash=policy_hash(olive))
    assert team.owner.call("search", query="kiln")["hits"] == []


def test_a_team_cannot_widen_the_operator_s_policy(logins, tmp_path):
    with running(logins, tmp_path, policy=Policy(agents_may_capture=False)) as server:
        owner = server.tenant().owner
        olive = owner.browser()
        page = olive.submit("/admin/policy", text="---\nagents_may_capture: true\n---\n", hash=policy_hash(olive))
        assert "<dt><code>agents_may_capture" in page.text
        assert owner.post("capture", token=owner.agent_token, text="Milk").status_code == 403


def test_an_owner_shares_out_the_allowance_but_cannot_raise_it(team):
    olive, mina = team.owner.browser(), team.member.person.id

    def set_budget(scope, **form):
        return olive.submit("/admin/budgets", **{"scope": scope, "daily": "900", "monthly": "900", **form})

    before = budgets.spend(team.server.node.broker, team.tenant.id)
    assert set_budget(budgets.ALLOWANCE).status_code == 404
    assert [set_budget(mina, daily=bad).status_code for bad in ("", "-1", "nan", "inf")] == [400] * 4
    set_budget(budgets.TENANT)
    assert re.search(r"Mina <span[^>]*>Own budget.*?of \$0\.25", set_budget(mina, daily="0.25").text, re.DOTALL)
    assert budgets.spend(team.server.node.broker, team.tenant.id).tenant.budgets == before.allowance
    assert "Own budget" not in set_budget(mina, default="1").text.partition("nightly")[0]
