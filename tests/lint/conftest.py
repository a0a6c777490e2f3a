import pytest


@pytest.fixture
def linted(vault, brain):
    """Writes notes, and returns one rule's findings."""

    def run(rule, notes, **options):
        for path, text in notes.items():
            vault.write(path, text)
        return brain.lint(rules=[rule], **options).findings

    return run
