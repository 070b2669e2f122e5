"""Shows how hlo-opt's cost grows with its input, for graphs of awkward shapes. It needs no XLA."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from graphs import GRAPHS, write_module
from measure import DEFAULT_BINARY, measure_command

PASSES = "call-inline,batchnorm,logistic,batch-dot,defuse,tuple-simplifier,algsimp,cse,dce"
FLAGS: dict[str, list[str]] = {
    "simplify": [f"--passes={PASSES}"],
    "optimize": ["-O"],
    "target": [f"--target={Path(__file__).with_name('target.txt')}"],
    "memory": ["--memory"],
    "write-proto": ["--emit=pb"],
    "read-proto": [],
}


def write_input(job: str, graph: str, size: int, binary: Path, folder: Path) -> Path:
    text = folder / f"{size}.hlo"
    with text.open("w") as file:
        write_module(graph, size, file)
    if job != "read-proto":
        return text
    proto = text.with_suffix(".pb")
    subprocess.run([binary, text, "-o", proto], check=True)
    return proto


def report(name: str, command: list[str], inputs: list[Path]) -> None:
    """Prints the cost of the larger of two inputs, and its growth from the smaller."""
    try:
        small, large = (measure_command([*command, str(path)], runs=3) for path in inputs)
    except subprocess.CalledProcessError as error:
        print(f"{name:36} refused: {error.stderr.decode().splitlines()[0]}")
        return
    small_size, size = (path.stat().st_size for path in inputs)
    growth = size / small_size
    print(f"{name:36} {size / 1e6:5.1f} MB {large.seconds:6.2f} s {large.mebibytes:5.0f} MiB"
          f"  time {large.seconds / small.seconds / growth:.2f}  "
          f"memory {large.mebibytes / small.mebibytes / growth:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=[*FLAGS, "each-pass"], default="simplify")
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--graph", choices=GRAPHS,
                        help="measure this one alone; each-pass takes 'operations' by default")
    parser.add_argument("--size", type=int, default=20_000, help="of the smaller graphs")
    args = parser.parse_args()
    if not args.binary.exists():
        parser.error(f"{args.binary} does not exist")
    binary = str(args.binary)
    usual_graphs = ["operations"] if args.job == "each-pass" else list(GRAPHS)
    print("At ten times the size, and the cost of a byte as a multiple of that at the given size:")
    for graph in [args.graph] if args.graph else usual_graphs:
        with tempfile.TemporaryDirectory() as folder:
            inputs = [write_input(args.job, graph, size, args.binary, Path(folder))
                      for size in (args.size, 10 * args.size)]
            if args.job in FLAGS:
                report(graph, [binary, *FLAGS[args.job]], inputs)
                continue
            names = subprocess.check_output([binary, "--list-passes"], text=True)
            for name in names.strip().split(","):
                report(name, [binary, f"--passes={name}"], inputs)


if __name__ == "__main__":
    main()
