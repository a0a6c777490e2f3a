import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from garner.index import analysis, glossary

TRICKY = [*"aCF#+_ =-.'\n1＃＋İёΆ\u0301\u0338\u00ad\u00a0😀中か한½ﬁß—", "Häuser", "running", "x" * 131]


@pytest.mark.parametrize("language", ["english", "german"])
@settings(derandomize=True, max_examples=200, deadline=None)
@given(texts=st.lists(st.lists(st.sampled_from(TRICKY)).map("".join)))
def test_word_by_word_gives_the_terms_of_the_whole_text(language, texts):
    remembering = glossary.Glossary(language)
    for text in texts * 2:
        assert remembering.spaced_terms(text).split() == analysis.terms(text, language)


def test_it_remembers_only_so_much(monkeypatch):
    monkeypatch.setattr(glossary, "_MOST_WORDS", 2)
    remembering = glossary.Glossary("english")
    assert remembering.spaced_terms(f"kilns fired bowls {'x' * 100}") == f"kiln fire bowl {'x' * 100}"
    assert remembering == {b"bowls": "bowl"}
