"""What a rewrite may not add: a name, number, date or link that no vetted line on the same subject has."""

from collections.abc import Iterator, Sequence

from garner.index import documents
from garner.index.database import as_json
from garner.index.lookup import resolver_within
from garner.index.space import Space
from garner.markdown.model import Link
from garner.rules.constitution import Tier
from garner.rules.receipt import Hit
from garner.upkeep.tend import terms

_SHARED_WORDS = 2
_PASSAGES = f"""SELECT d.id, p.first, p.text FROM passages p JOIN documents d ON d.id = p.id >> {documents.PASSAGE_BITS}
    JOIN files USING (path) WHERE tier IN (SELECT value FROM json_each(?1))
    AND (instr(lower(p.text), ?2) OR instr(p.text, ?3))
    ORDER BY d.path != ?4, d.date DESC, d.path, p.first"""


class Support:
    """It reads only these tiers, so no answer of the checker depends on text outside them."""

    def __init__(self, space: Space, path: str, tiers: Sequence[Tier]) -> None:
        self._space, self._path, self._tiers = space, path, tiers

    def check(self, sentence: str, replaced: str, note: str) -> tuple[list[str], list[Hit]]:
        """What is wrong with a new sentence, and the lines elsewhere that it rests on."""
        known = terms.stems(replaced)
        new_names = {name for name in terms.names(sentence) if not terms.stems(name) <= known}
        new_links = {link for link in terms.links(sentence) - terms.links(replaced) if not self._is_note(link)}
        faults, hits = [], []
        for term in sorted(new_names | new_links | (terms.numbers(sentence) - terms.numbers(replaced))):
            if term.startswith(("!", "{{", "((")):
                faults.append(f"It adds an embed: {term}")
            elif hit := next(self._lines_with(term, sentence), None):
                hits.append(hit)
            else:
                faults.append(f"It adds “{term}”, which no vetted line on that subject has.")
        words = terms.stems(sentence)
        unknown = words - terms.stems("\n".join([note, *(hit.text for hit in hits)]))
        if not faults and 2 * len(unknown) >= len(words) > 0:
            faults.append(f"It adds a statement that the note doesn't make: {sentence}")
        return faults, hits

    def _is_note(self, link: str) -> bool:
        among = resolver_within(self._space, self._tiers)
        return link.startswith("[[") and "#" not in link and bool(among.resolve(Link(link[2:], 0), self._path))

    def _lines_with(self, term: str, sentence: str) -> Iterator[Hit]:
        """Some note has any small number, so the line must share the sentence's other words too."""
        db, subject = self._space.db, terms.stems(sentence) - terms.stems(term)
        for number, first, text in db.execute(_PASSAGES, (as_json(self._tiers), term, term.title(), self._path)):
            for at, line in enumerate(text.split("\n"), first):
                if term not in line.casefold():
                    continue
                has_term = term in terms.links(line) | terms.numbers(line) | terms.names(line.title())
                if has_term and len(subject & terms.stems(line)) >= min(_SHARED_WORDS, len(subject)):
                    yield documents.by_id(db, [number], self._tiers)[number].cite(self._space.name, line, (at, at))
