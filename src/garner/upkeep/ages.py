"""How long a block has stood as it is."""

from datetime import date

from garner.index.space import Space
from garner.markdown.model import Block


class Ages:
    def __init__(self, space: Space) -> None:
        self._space = space

    def since(self, path: str, block: Block) -> str:
        """YYYY-MM-DD."""
        return date.today().isoformat()
