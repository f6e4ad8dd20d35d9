"""Runs a command, and prints its exit status, wall time, processor time and peak memory as JSON.

It is a process of its own because a child's peak memory starts at that of its parent.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

SAMPLING = 0.5  # seconds
PATIENCE = 1200  # seconds


def shared_size(pid):
    """Bytes held by a process and its workers, with each page counted once. Linux only; elsewhere 0."""
    size = 0
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines():
            size += 1024 * int(line.split()[1]) if line.startswith("Pss:") else 0
        size += sum(map(shared_size, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return size


def watch(pid, sizes):
    for _ in range(round(PATIENCE / SAMPLING)):
        time.sleep(SAMPLING)
        sizes.append(shared_size(pid))
    os.kill(pid, signal.SIGINT)


def main():
    started, sizes = time.perf_counter(), []
    process = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    threading.Thread(target=watch, args=(process.pid, sizes), daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    figures = {"wall": time.perf_counter() - started, "cpu": usage.ru_utime + usage.ru_stime}
    figures["memory"] = max([usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), *sizes])
    print(json.dumps({"status": os.waitstatus_to_exitcode(status), **figures}))


if __name__ == "__main__":
    main()
