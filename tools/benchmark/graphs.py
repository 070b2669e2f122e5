"""Writes a module of any size, as a graph of an awkward shape."""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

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


CALLEES = """sum { a = f32[] parameter(0) b = f32[] parameter(1) c = add(a, b) }
less { a = f32[] parameter(0) b = f32[] parameter(1) c = compare(a, b), direction=LT }"""
LOOP = """test.# { s = (s32[], f32[4,4]) parameter(0) i = get-tuple-element(s), index=0
  n = s32[] constant(2) c = compare(i, n), direction=LT }
step.# { s = (s32[], f32[4,4]) parameter(0) i = get-tuple-element(s), index=0
  x = get-tuple-element(s), index=1 one = s32[] constant(1) t = tuple(add(i, one), tanh(x)) }"""
LAYER = """  t.# = f32[4,4] transpose(@), dimensions={1,0}
  a.# = f32[4,4] dot(t.#, m), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  b.# = f32[4,4] gather(a.#, rows), offset_dims={1}, collapsed_slice_dims={0}, start_index_map={0},
    index_vector_dim=1, slice_sizes={1,4}
  c.# = f32[4,4] scatter(m, rows, b.#), update_window_dims={1}, inserted_window_dims={0},
    scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=sum
  d.# = f32[4,4] sort(c.#), dimensions={1}, is_stable=true, to_apply=less
  e.# = f32[4,4] cholesky(d.#), lower=true
  f.# = f32[4,4] triangular-solve(e.#, m), left_side=true, lower=true, transpose_a=NO_TRANSPOSE
  g.# = f32[4,4] all-reduce(f.#), replica_groups={}, to_apply=sum
  h.# = bf16[4,4] convert(g.#)
  i.# = f32[4,4] convert(bf16[4,4] erf(h.#))
  j.# = f32[4,4] reduce-window(i.#, zero), window={size=1x4 pad=0_0x3_0}, to_apply=sum
  r.# = f32[4,4] rng(zero, one), distribution=rng_uniform
  k.# = f32[4,4] add(j.#, r.#)
  l.# = (s32[], f32[4,4]) while(tuple(start, k.#)), condition=test.#, body=step.#
  v.# = f32[4,4] get-tuple-element(l.#), index=1"""


def operations(count: int) -> Lines:
    """About `count` instructions, with work for the lowerings and the passes on loops."""
    numbers = range(1, count // 30 + 2)
    yield CALLEES
    yield from (LOOP.replace("#", str(i)) for i in numbers)
    yield """ENTRY main {
  v.0 = f32[4,4] parameter(0) m = f32[4,4] parameter(1) rows = s32[4,1] parameter(2)
  zero = f32[] constant(0) one = f32[] constant(1) start = s32[] constant(0)"""
    yield from (LAYER.replace("#", str(i)).replace("@", f"v.{i - 1}") for i in numbers)


def weights(count: int) -> Lines:
    """Dense layers that hold 256 by 256 weights, of f32, bf16 and s8 in turn: `count` rows."""
    draw = random.Random(0)
    forms = [("f32", 0.05, ".9g"), ("bf16", 0.05, ".4g"), ("s8", 16, ".0f")]
    yield "ENTRY main {\n  v.0 = f32[8,256] parameter(0)"
    for i in range(count // 256 + 1):
        element, spread, form = forms[i % len(forms)]
        numbers = [format(draw.gauss(0, spread), form) for _ in range(4096)]
        rows = ", ".join(f"{{ {', '.join(draw.choices(numbers, k=256))} }}" for _ in range(256))
        yield f"  w.{i} = {element}[256,256] constant({{ {rows} }})"
        yield (f"  v.{i + 1} = f32[8,256] dot(v.{i}, f32[256,256] convert(w.{i})), "
               "lhs_contracting_dims={1}, rhs_contracting_dims={0}")


GRAPHS = {
    graph.__name__: graph
    for graph in (chain, fan_out, wide_tuple, control_edges, calls, nested_calls, fusions,
                  batch_norms, layers, operations, weights)
}


def write_module(graph: str, size: int, file: TextIO) -> None:
    file.write("HloModule m\n")
    file.writelines(f"{line}\n" for line in GRAPHS[graph](size))
    file.write("}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", choices=GRAPHS)
    parser.add_argument("size", type=int, help="in steps, or in rows of weights")
    args = parser.parse_args()
    write_module(args.graph, args.size, sys.stdout)


if __name__ == "__main__":
    main()
