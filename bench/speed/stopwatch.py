"""Run a command, and write its seconds, CPU seconds and peak memory to a file: `stopwatch.py FILE COMMAND...`

This is a process of its own because Linux starts a child's peak memory at its parent's, and the
benchmark holds whole vaults in memory.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - started
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with open(report, "w") as file:
        print(seconds, usage.ru_utime + usage.ru_stime, peak_bytes, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
