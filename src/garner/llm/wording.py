"""Having a model put statements into prose, and keeping the prose only if it is faithful to them."""

from msgspec import Struct

from garner.llm import faithful
from garner.llm.errors import ReplyError
from garner.llm.seam import Seam
from garner.llm.settings import Purpose

MAX_SOURCE_CHARACTERS = 6000
MAX_PROSE_CHARACTERS = 1200

_MAX_TOKENS = 600
_RULES = (
    "Use only words that are in the statements, apart from joining words such as is, the and of. Copy names, numbers "
    "and dates exactly. Keep every negation, and every word such as contested, usually or until, in the sentence that "
    "it belongs to. Don't begin with yes or no. Reply with the sentences alone, in plain text."
)
_TASKS = {
    Purpose.ANSWER: "Answer the question from the statements, in one to three plain sentences.",
    Purpose.SUMMARY: "Summarise the statements in one to four plain sentences.",
}


class Worded(Struct, frozen=True):
    """Prose and the model that wrote it, or why there is none."""

    text: str | None = None
    by: str | None = None
    notice: str | None = None


def word(seam: Seam, purpose: Purpose, statements: str, question: str = "", *, private: bool = False) -> Worded:
    """Raises a SeamError if the model gave no reply. One that was paid for and can't be used is a notice."""
    data = f"Statements:\n{statements}" + f"\n\nQuestion: {question}" * bool(question)
    model = seam.model(purpose)
    try:
        reply = seam.complete(purpose, f"{_TASKS[purpose]} {_RULES}", data, max_tokens=_MAX_TOKENS, private=private)
    except ReplyError as error:
        return unworded(str(error))
    if len(reply) > MAX_PROSE_CHARACTERS:
        return unworded("What the model wrote is too long.")
    # The question is no source: it may name anything. And the notice quotes nothing, since the reply is unvetted.
    if found := faithful.problems(reply, statements):
        return unworded(f"What the model wrote {found[0].fault}.")
    return Worded(" ".join(reply.split()), model.name if model else None)


def unworded(why: str) -> Worded:
    return Worded(notice=f"Shown without the model's prose. {why}")
