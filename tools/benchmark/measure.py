"""Measures one command as a whole process."""

import subprocess
import time
from pathlib import Path
from typing import NamedTuple

DEFAULT_BINARY = Path(__file__).resolve().parents[2] / "build" / "bin" / "hlo-opt"


class Cost(NamedTuple):
    seconds: float
    mebibytes: float
    lines: int  # Of output, to show that the work was done.


def measure_command(command: list[str], runs: int) -> Cost:
    """The least time of `runs` runs, and the peak resident memory of one more."""
    # A child of Python would inherit Python's own peak, so GNU time starts it.
    first = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - start)
    return Cost(min(times), int(first.stderr.split()[-1]) / 1024, first.stdout.count(b"\n"))
