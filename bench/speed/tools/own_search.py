"""The baseline for `status` on a large vault: Garner's own keyword search."""

from bench.speed.measure import Cost
from bench.speed.tools.garner import Garner


class OwnSearch(Garner):
    name = "`garner search --keyword`"

    def status(self, turn: int) -> Cost:
        return self.search(self.query(turn))
