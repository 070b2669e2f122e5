"""Shows how hlo-opt's cost grows with its input, for graphs of awkward shapes. It needs no XLA."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import DEFAULT_BINARY, Cost, measure_command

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


def layers(count: int) -> Lines:
    """Lines like those of a model's dump, with shardings and metadata."""
    def step(i: int) -> str:
        x = f"v.{i - 1}"
        operations = [f"call({x}), to_apply=f", f"multiply({x}, v.0)", f"logistic({x})",
                      f"negate({x})", f"add({x}, v.{max(i - 5, 0)})", f"exponential({x})",
                      f"maximum({x}, v.0)", f"rsqrt({x})", f"subtract({x}, v.0)", f"tanh({x})"]
        layer, line = divmod(i, len(operations))
        source = f'source_file="model.py" source_line={line}'
        metadata = f'op_name="jit(model)/layer_{layer}/step_{line}" {source}'
        return f"{operations[line]}, sharding={{devices=[4]<=[4]}}, metadata={{{metadata}}}"

    yield callee("f")
    yield from entry(count, step)


GRAPHS = {
    graph.__name__: graph
    for graph in (chain, fan_out, wide_tuple, control_edges, calls, nested_calls, fusions,
                  batch_norms, layers)
}


def measure(lines: Lines, binary: Path) -> tuple[int, Cost]:
    """The size of the module in bytes, and the cost of running the passes on it."""
    with tempfile.NamedTemporaryFile("w", suffix=".hlo") as file:
        size = file.write("\n".join(["HloModule m", *lines, "}"]))
        file.flush()
        return size, measure_command([str(binary), file.name, f"--passes={PASSES}"], runs=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--graph", choices=GRAPHS, help="measure this one alone")
    parser.add_argument("--size", type=int, default=20_000, help="of the smaller graphs")
    args = parser.parse_args()
    if not args.binary.exists():
        parser.error(f"{args.binary} does not exist")
    print("At ten times the size, and the cost of a byte as a multiple of that at the given size:")
    for name in [args.graph] if args.graph else GRAPHS:
        small_size, small = measure(GRAPHS[name](args.size), args.binary)
        size, large = measure(GRAPHS[name](10 * args.size), args.binary)
        growth = size / small_size
        print(f"{name:14} {size / 1e6:5.1f} MB {large.seconds:6.2f} s {large.mebibytes:5.0f} MiB"
              f"  time {large.seconds / small.seconds / growth:.2f}  "
              f"memory {large.mebibytes / small.mebibytes / growth:.2f}")


if __name__ == "__main__":
    main()
