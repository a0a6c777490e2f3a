"""The section that a finding becomes. Its receipt is part of its text, so it outlasts the conversation."""

import re
import textwrap

from garner.index.prose import plain
from garner.intake.dream import days
from garner.intake.dream.checking import Checked
from garner.intake.dream.finding import Outline
from garner.intake.dream.sources import Part, Source
from garner.markdown.appending import harmless_forms

_TITLE_LENGTH = 90
_EMBED = re.compile(r"(?<=!)(?=\[)")  # an image would be fetched whenever the note is opened
_HEADING = re.compile(r"^[ \t>]*#+ +(.*)$", re.MULTILINE)


def title(checked: Checked) -> str:
    finding = checked.finding
    said = finding.request if isinstance(finding, Outline) else own_words(checked) or finding.quote
    line = plain(said)
    return textwrap.shorten(line, _TITLE_LENGTH, placeholder="…").lstrip("…") or line[:_TITLE_LENGTH]


def own_words(checked: Checked) -> str:
    """The finder's. A decision that only the agent spoke of is not retold, lest it pass for the person's."""
    finding = checked.finding
    is_hearsay = finding.kind == "decision" and checked.part.voice == "agent"
    text = " ".join(finding.text.split())
    return "" if is_hearsay or text.rstrip(".").casefold() in " ".join(finding.quote.split()).casefold() else text


def section(source: Source, checked: Checked, finder: str) -> str:
    finding, part, paragraphs = checked.finding, checked.part, []
    if isinstance(finding, Outline):
        paragraphs += ["Asked, in the person's words:", _quoted(finding.request)]
    if retold := own_words(checked):
        paragraphs.append(f"Summary by {finder}: {retold}")
    label = "Decision" if finding.kind == "decision" else "Answered" if isinstance(finding, Outline) else "Noted"
    paragraphs += [f"{label}, {_voice(source, part)}:", _quoted(finding.quote), _receipt(source, part, finding.quote)]
    return next(harmless_forms(_EMBED.sub(r"\\", "\n\n".join(paragraphs))))


def _voice(source: Source, part: Part) -> str:
    if part.voice == "author":
        return f"in the words of {source.author or f'the {source.form}'}"
    return "in the person's words" if part.voice == "person" else f"in the agent's words ({source.author})"


def _receipt(source: Source, part: Part, quote: str) -> str:
    what = f"conversation with {source.author}" if source.mode else f"{source.form} “{source.title}”"
    project = f" in project {source.project}" * bool(source.project)
    spoken = days.spoken(quote, part.day).items()
    meant = "".join(f" “{phrase}” is {day}." for phrase, day in spoken if not re.search(r"\d{4}", phrase))
    return " ".join(f"From the {what}{project}, {part.day} (`{source.path}`).{meant}".split())


def _quoted(text: str) -> str:
    bolded = _HEADING.sub(lambda heading: f"**{heading[1].replace('**', '')}**", text)
    return "\n".join(f"> {line}".rstrip() for line in bolded.split("\n"))
