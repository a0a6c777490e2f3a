"""The other notes that a tended note may cite."""

from functools import cached_property

from msgspec import Struct

from garner.index import documents, files
from garner.index.lookup import resolver
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.links import Resolver
from garner.markdown.model import Block, Hold
from garner.rules.constitution import Tier
from garner.rules.receipt import Hit

_VETTED, _UNVETTED = (Tier.SHARED, Tier.PRIVATE), (Tier.WAITING, Tier.PRIVATE_WAITING)


class Record(Struct, frozen=True):
    block: Block
    hit: Hit


class Records:
    """For a shared note, no private one is among them: even its name would tell something."""

    def __init__(self, space: Space, private: bool) -> None:
        self._space, self._private = space, private
        self._gatekeeper = Gatekeeper(space.db, space.policy)

    def may_name(self, path: str) -> bool:
        file = files.load(self._space.db, path)
        if not file:
            return self._private or not self._space.policy.private_folder(path.rpartition("/")[0])
        return self._private or not self._gatekeeper.verdict(file).private

    def at(self, path: str, line: int) -> Record | None:
        """None for a line that is marked as doubtful, since that can outdate nothing."""
        file = files.load(self._space.db, path)
        blocks = [block for block in file.note.blocks if block.first <= line <= block.last] if file else []
        if not (file and blocks and self.may_name(path)) or blocks[0].hold in tuple(Hold):
            return None
        vetted = any(block.first <= line <= block.last for block in self._gatekeeper.verdict(file).citable)
        text = blocks[0].text.split("\n")[line - blocks[0].first]
        for source in documents.by_path(self._space.db, path, _VETTED if vetted else _UNVETTED).values():
            return Record(blocks[0], source.cite(self._space.name, text, (line, line)))
        return None

    def still_says(self, hit: Hit) -> bool:
        file = files.load(self._space.db, hit.path)
        if not (file and self.may_name(hit.path)):
            return False
        blocks = self._gatekeeper.verdict(file).citable if hit.vetted else file.note.blocks
        return any(hit.text.strip() in block.text for block in blocks)

    def target(self, path: str) -> str:
        return self.resolver.shortest_target(path)

    def citation(self, hit: Hit) -> str:
        return f"per [[{self.target(hit.path)}]]" + ", an unvetted record" * (not hit.vetted)

    @cached_property
    def resolver(self) -> Resolver:
        return resolver(files.note_paths(self._space.db))
