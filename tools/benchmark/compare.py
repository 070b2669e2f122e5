"""Times hlo-opt beside the real XLA, on the same files.

hlo-opt is timed as a whole process, with input verification on. XLA is timed from parsing to
printing, inside a process that has already loaded it, and its memory is what that work adds.
Each time is the least of several runs.
"""

import argparse
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import xla
from measure import DEFAULT_BINARY, Cost, measure_command

PASSES = {
    "expand": "call-inliner,batchnorm_expander,logistic-expander,batch-dot-simplification",
    "simplify": "call-inliner,tuple-simplifier,algsimp,cse,dce",
    "lower": "call-inliner,batched_gather_scatter_normalizer,gather_expander{mode=all},"
             "scatter_expander,float-normalization-bf16,dce",
}
FLAGS: dict[str, list[str]] = {
    "print": [], "constants": [], "protos": [], "optimize": ["-O"], "run": ["--run"],
}
FLAGS.update({job: [f"--passes={passes}"] for job, passes in PASSES.items()})
ROW = "{:44.44} {:>6} {:>9} {:>8} {:>7} {:>8} {:>8} {:>10} {:>10}"
Result = TypeVar("Result")


def run_xla(job: str, data: bytes) -> Cost:
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    start = time.perf_counter()
    module = xla.Module.from_proto(data) if job == "protos" else xla.Module.from_text(data)
    if job == "optimize":
        module.simplify()
    elif job in PASSES:
        for name in PASSES[job].split(","):
            module.run(name)
    writers = {"run": module.evaluate, "constants": module.text_with_constants}
    output = writers.get(job, module.text)()
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    added = peak - resident_pages * os.sysconf("SC_PAGE_SIZE")
    return Cost(seconds, added / 2**20, output.count(b"\n"))


def to_proto(text: bytes) -> bytes:
    return xla.Module.from_text(text).proto()


def in_child(work: Callable[..., Result], *arguments: object) -> Result:
    xla.LIBC.malloc_trim(0)  # Or XLA would fill what Python has freed, and seem to add nothing.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(work, *arguments).result()


def measure_ours(job: str, data: bytes, binary: Path, runs: int) -> Cost:
    constants = f"--print-large-constants={'true' if job == 'constants' else 'false'}"
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        return measure_command([str(binary), *FLAGS[job], constants, file.name], runs)


def compare(job: str, paths: list[Path], binary: Path, runs: int) -> list[tuple[Cost, Cost]]:
    """Prints a row for each file. Gives XLA's cost and ours for those that both could handle."""
    print(ROW.format("file", "MB", "XLA ms", "our ms", "faster", "XLA MiB", "our MiB",
                     "XLA lines", "our lines"))
    results = []
    for path in paths:
        data = path.read_bytes()
        try:
            if job == "protos":
                data = in_child(to_proto, data)
            theirs = min(in_child(run_xla, job, data) for _ in range(runs))
            ours = measure_ours(job, data, binary, 2 * runs)
        except (xla.XlaError, BrokenExecutor, subprocess.CalledProcessError) as error:
            who = "hlo-opt" if isinstance(error, subprocess.CalledProcessError) else "XLA"
            print(f"{path.name:44.44} left out, since {who} failed on it")
            continue
        figures = (len(data) / 1e6, theirs.seconds * 1e3, ours.seconds * 1e3,
                   theirs.seconds / ours.seconds, theirs.mebibytes, ours.mebibytes)
        cells = [f"{figure:.1f}" for figure in figures]
        print(ROW.format(path.name, *cells, theirs.lines, ours.lines), flush=True)
        results.append((theirs, ours))
    return results


def dumps_in(path: Path) -> list[Path]:
    return sorted([*path.rglob("*.hlo"), *path.rglob("*.txt")]) if path.is_dir() else [path]


def main() -> int:
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    parser.add_argument("job", choices=sorted(FLAGS))
    parser.add_argument("paths", nargs="+", type=Path, help="dumps, or folders of .hlo and .txt")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--runs", type=int, default=3, help="of XLA; hlo-opt gets twice as many")
    parser.add_argument("--min-mb", type=float, default=0, help="leave out smaller files")
    args = parser.parse_intermixed_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")
    for path in (args.binary, *args.paths):
        if not path.exists():
            parser.error(f"{path} does not exist")

    files = [file for path in args.paths for file in dumps_in(path)]
    files = [file for file in files if file.stat().st_size >= args.min_mb * 1e6]
    # XLA builds its tables and regular expressions here, so that no timed run does.
    first = to_proto(b"HloModule m\nENTRY e { ROOT p = f32[2]{0} constant({1.5, 2}) }")
    xla.Module.from_proto(first).text()
    results = compare(args.job, files, args.binary, args.runs)
    if not results:
        print("no file was measured", file=sys.stderr)
        return 1
    speeds = [theirs.seconds / ours.seconds for theirs, ours in results]
    memory = sum(ours.mebibytes for _, ours in results) / sum(t.mebibytes for t, _ in results)
    print(f"{args.job}: {statistics.geometric_mean(speeds):.1f} times XLA's speed (geometric mean; "
          f"at least {min(speeds):.1f}), and {memory:.2f} of its memory")
    return 0


if __name__ == "__main__":
    sys.exit(main())
