"""The baseline for work that no peer does: starting Garner's interpreter and doing nothing."""

import sys

from bench.speed.measure import Cost, run_command
from bench.speed.tools.base import Tool


class BarePython(Tool):
    name = "`python -c pass`"

    def capture(self, text: str) -> Cost:
        return self.start_hook()

    def status(self, turn: int) -> Cost:
        return self.start_hook()

    def start_hook(self) -> Cost:
        return run_command([sys.executable, "-c", "pass"], self.work, self.environment())
