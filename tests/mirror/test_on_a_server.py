import io
import zipfile

import psycopg
import pytest
from team import save_settings

from garner.errors import RefusedError
from garner.server import mirrors
from garner.server.identity import tenants


def cited(person, query):
    return [hit["mirror"] for hit in person.call("search", query=query)["hits"]]


def test_the_operator_adds_one_and_only_that_tenant_cites_it(team, team_server, garner, repo, host):
    node, space, host.login = team_server.node, team.tenant.shared, "robot:s3same"
    repo.commit({"deploys.md": "Deploys happen on **Tuesdays**, [as planned](plan.md). <script>go()</script>\n"})
    save_settings(team_server.settings)
    url = host.url(repo, host.login)
    tip = garner("server", "mirror", "add", url, "--tenant", team.tenant.name, json=True)["commit"]
    assert [one["commit"] for one in cited(team.member, "tuesdays")] == [tip]
    other = team_server.tenant()
    assert (cited(other.owner, "tuesdays"), mirrors.sync(node, other.tenant.shared)) == ([], [])

    browser, link = team.reader.browser(), f'href="{host.url(repo)}/blob/{tip}/deploys.md"'
    path = team.reader.call("search", query="tuesdays")["hits"][0]["path"]
    for page in (browser.get("/search", params={"q": "tuesdays"}), browser.get("/source", params={"path": path})):
        assert all(part in page.text for part in (link, "Ada Example", "Synced as of", tip[:8]))
        assert "<strong>Tuesdays</strong>, <a>as planned</a>. &lt;script&gt;" in page.text

    with node.working_in(space) as owner:
        for call in (lambda: owner.add_mirror(repo.path), owner.sync_mirrors, lambda: owner.remove_mirror("handbook")):
            with pytest.raises(RefusedError, match="operator"):
                call()
        with pytest.raises(RefusedError):
            node.serving.rows("SELECT * FROM mirror_addresses")
        assert not node.serving.rows("SELECT 1 FROM records WHERE position('s3same'::bytea IN body) > 0")
    for login in (team_server.settings.logins.jobs, team_server.settings.logins.operator):
        with psycopg.connect(login) as db, pytest.raises(psycopg.errors.InsufficientPrivilege):
            db.execute("SELECT * FROM garner.mirror_addresses")
    with zipfile.ZipFile(io.BytesIO(team.owner.browser().submit("/admin/export").content)) as export:
        exported = b"".join(map(export.read, export.namelist()))
    assert (b"Tuesdays" in exported, b"s3same" in exported) == (True, False)

    repo.commit({"deploys.md": None})
    assert (mirrors.sync(node, space)[0].pruned, cited(team.member, "tuesdays")) == (1, [])
    tenants.delete(node, team.tenant.id)
    assert node.broker.rows("SELECT 1 FROM mirror_addresses WHERE space = %s", (space,)) == []


def test_an_imported_vaults_mirror_is_cited_but_never_fetched(brain, vault, team, team_server, garner, repo, host):
    brain.add_mirror(host.url(repo))
    host.requests.clear()
    save_settings(team_server.settings)
    garner("server", "import", str(vault.path), "--tenant", team.tenant.name, json=True)
    assert [one["file"] for one in cited(team.member, "tuesdays")] == ["deploys.md"]
    with mirrors.managing(team_server.node, team.tenant.shared) as operator:
        assert (operator.sync_mirrors(), operator.mirrors()[0].syncs_here, host.requests) == ([], False, [])
