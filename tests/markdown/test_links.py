import pytest

from garner.markdown.links import Resolver, note_name
from garner.markdown.model import Link

PATHS = ["Kiln.md", "a/Kiln.md", "a/Clay.md", "b/Clay.md", "Books/Web 2.0.md", "Cafe\u0301.md", "x/p.png"]


@pytest.mark.parametrize(
    ("target", "wiki", "expected"),
    [
        ("kiln", True, "Kiln.md"),
        ("Kiln.md", False, "a/Kiln.md"),
        ("./Kiln", True, "a/Kiln.md"),
        ("../b/Clay.md", False, "b/Clay.md"),
        ("../../Kiln.md", False, None),
        ("/Kiln", False, "Kiln.md"),
        ("Clay", True, "a/Clay.md"),
        ("Books/Web 2.0", True, "Books/Web 2.0.md"),
        ("Web 2.0", True, "Books/Web 2.0.md"),
        ("Café", True, "Cafe\u0301.md"),
        ("p.png", True, "x/p.png"),
        ("p", True, None),
        ("oven", True, "Kiln.md"),
        ("", True, "a/Clay.md"),
    ],
)
def test_resolution(target, wiki, expected):
    resolver = Resolver(PATHS).with_aliases(lambda name: ["Kiln.md"] if name in ("oven", "clay") else [])
    assert resolver.resolve(Link(target, 1, wiki=wiki), "a/Clay.md") == expected


def test_candidates_are_best_first():
    assert Resolver(PATHS).candidates(Link("Clay", 1), "b/Note.md") == ["b/Clay.md", "a/Clay.md"]


def test_logseq_names():
    paths = ["pages/a___b.md", "pages/c%2Fd.md", "journals/2021_03_10.md"]
    resolver = Resolver(paths, logseq=True)
    assert [resolver.resolve(Link(name, 1), "x.md") for name in ("A/b", "c/d", "Mar 10th, 2021")] == paths
    assert [note_name(path) for path in [*paths, "Web 2.0.md"]] == ["a/b", "c/d", "2021_03_10", "Web 2.0"]
