import pytest
from git_repos import GitServer, Repo


@pytest.fixture
def repo(tmp_path):
    made = Repo(tmp_path / "git" / "handbook")
    leave = "# Leave\n\n## Holidays\n\nEveryone gets thirty days.\n\n## Sickness\n\nTell your manager by nine.\n"
    made.commit({"people/Time off.md": leave, "deploys.md": "Deploys happen on Tuesdays.\n"})
    return made


@pytest.fixture
def host(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    with GitServer(repo.path.parent) as server:
        yield server
