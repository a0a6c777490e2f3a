import pytest


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's home folder, with a dotfile that is properly linked."""
    folder = tmp_path / "home"
    (folder / "dotfiles").mkdir(parents=True)
    (folder / "dotfiles/zshrc").write_text("alias k=kiln\nexport GLAZE=celadon\n")
    (folder / ".zshrc").symlink_to("dotfiles/zshrc")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GARNER_MACHINE", "studio")
    return folder
