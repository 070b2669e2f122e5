"""Shows how hlo-opt's cost grows with its input, for graphs of awkward shapes. It needs no XLA."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import DEFAULT_BINARY, measure_command

PASSES = "call-inline,batchnorm,logistic,batch-dot,defuse,tuple-simplifier,algsimp,cse,dce"
Lines = Iterator[str]


def entry(count: int, step: Callable[[int], str]) -> Lines:
    """An entry in which instruction `v.i` is step(i), and `v.0` is a parameter."""
    yield "ENTRY main {\n  v.0 = f32[4] parameter(0)"
    yield from (f"  v.{i} = f32[4] {step(i)}" for i in range(1, count + 1))


def callee(name: str, last: str = "tanh(b)") -> str:
    return f"{name} {{ a = f32[4] parameter(0) b = f32[4] logistic(a) c = f32[4] {last} }}"


def chain(count: int) -> Lines:
    yield from entry(count, lambda i: f"{'tanh' if i % 4 else 'logistic'}(v.{i - 1})")


def fan_out(count: int) -> Lines:
    yield from entry(count, lambda i: f"power(v.1, v.{i - 1})" if i > 1 else "logistic(v.0)")


def wide_tuple(count: int) -> Lines:
    yield from chain(count)
    yield f"  wide = tuple({', '.join(f'v.{i}' for i in range(count))})"
    yield from (f"  e.{i} = get-tuple-element(wide), index={i}" for i in range(count))
    yield f"  result = tuple({', '.join(f'e.{i}' for i in reversed(range(count)))})"


def control_edges(count: int) -> Lines:
    yield from entry(
        count, lambda i: f"logistic(v.{i - 1}), control-predecessors={{v.{max(i - 7, 0)}}}"
    )


def calls(count: int) -> Lines:
    yield callee("f")
    yield from entry(count, lambda i: f"call(v.{i - 1}), to_apply=f")


def nested_calls(count: int) -> Lines:
    yield callee("f.0")
    yield from (callee(f"f.{i + 1}", f"call(b), to_apply=f.{i}") for i in range(count))
    yield from entry(1, lambda _: f"call(v.0), to_apply=f.{count}")


def fusions(count: int) -> Lines:
    yield from (callee(f"f.{i + 1}") for i in range(count))
    yield from entry(count, lambda i: f"fusion(v.{i - 1}), kind=kLoop, calls=f.{i}")


def batch_norms(count: int) -> Lines:
    others = "v.0, v.0, v.0, v.0), epsilon=0.001, feature_index=0"
    yield from entry(count, lambda i: f"batch-norm-inference(v.{i - 1}, {others}")


GRAPHS = [chain, fan_out, wide_tuple, control_edges, calls, nested_calls, fusions, batch_norms]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--size", type=int, default=20_000, help="of the smaller graphs")
    args = parser.parse_args()
    print("At ten times the size, for each byte of input:")
    for graph in GRAPHS:
        per_byte = []
        for count in (args.size, 10 * args.size):
            with tempfile.NamedTemporaryFile("w", suffix=".hlo") as file:
                size = file.write("\n".join(["HloModule m", *graph(count), "}"]))
                file.flush()
                cost = measure_command([str(args.binary), file.name, f"--passes={PASSES}"], runs=3)
            per_byte.append((cost.seconds / size, cost.mebibytes / size))
        time, memory = (large / small for small, large in zip(*per_byte))
        print(f"{graph.__name__:14} {time:.2f} times the time, {memory:.2f} times the memory")


if __name__ == "__main__":
    main()
