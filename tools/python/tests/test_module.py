"""Loading, writing, walking, running and reporting, without JAX."""

import copy
import gzip
import logging
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest

import hlo_opt

X = np.array([1, 2, 8, 18], np.float32)


def identity(shape):
    return hlo_opt.load(f"ENTRY e {{ ROOT x = {shape} parameter(0) }}")


def test_loads_text_bytes_protos_and_paths(module, text, tmp_path):
    saved = tmp_path / "small.hlo"
    saved.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    packed = tmp_path / "small.pb.gz"
    packed.write_bytes(gzip.compress(module.to_proto()))
    for source in (str(module), text.encode(), module.to_proto(), saved, str(saved), packed):
        assert str(hlo_opt.load(source)) == str(module)


def test_an_error_has_the_whole_diagnostic(text, tmp_path):
    path = tmp_path / "bad.hlo"
    path.write_text(text.replace("y = f32[4]", "y = f32[5]"))
    with pytest.raises(hlo_opt.Error, match=r"bad.hlo:13:8: error: .*\n  ROOT y = .*\n +\^"):
        hlo_opt.load(path)
    with pytest.raises(FileNotFoundError):
        hlo_opt.load(tmp_path / "missing.hlo")
    with pytest.raises(TypeError, match="from a int"):
        hlo_opt.load(3)


def test_needs_jaxlib_only_for_stablehlo(run_python):
    assert "needs jaxlib" in run_python("""
        import sys
        sys.modules["jax"] = sys.modules["jaxlib"] = None
        import hlo_opt
        assert hlo_opt.load(SMALL).optimize()
        try:
            hlo_opt.load("module @f {\\n func.func @main() { return }\\n}")
        except hlo_opt.Error as error:
            print(error)
    """)


def test_walks_the_graph(module):
    assert [c.name for c in module.computations] == ["twice", "main"]
    r = module.instruction("r")
    assert (r.opcode, r.shape.element_type, r.shape.dimensions) == ("rsqrt", "f32", (4,))
    assert (r.source, r.scope, r.computation) == (("m.py", 7), "norm", module.entry)
    assert r.users == [module.entry.root] and module.instructions("rsqrt") == [r]
    assert r.operands[0].callees[0].callers == r.operands
    assert len({r, module.instruction("%r"), module.entry.root}) == 2
    with pytest.raises(hlo_opt.Error, match="did you mean 'rsqrt'"):
        module.instructions("rsqr")


def test_reads_attributes_and_literals():
    module = hlo_opt.load("""ENTRY e {
      c = s32[2] constant({3, 4})
      b = s32[2,2] broadcast(c), dimensions={1}
      ROOT less = pred[2,2] compare(b, b), direction=LT, frontend_attributes={a="b"}
    }""")
    c, b, less = module.entry.instructions
    assert c.literal.tolist() == [3, 4] and b.literal is None
    assert b.attributes == {"dimensions": [1]}
    assert (less.attributes["direction"], less.frontend_attributes) == ("LT", {"a": "b"})


def test_runs_passes(module, caplog):
    with caplog.at_level(logging.INFO, "hlo_opt"):
        assert module.run("call-inliner,dce", validate=True)
    assert "validate" in caplog.text
    assert [i.opcode for i in module.instructions()] == ["parameter", "add", "rsqrt", "multiply"]
    assert not module.run("dce") and "dce" in hlo_opt.list_passes()
    with pytest.raises(hlo_opt.Error, match="Did you mean 'dce'"):
        module.run("dcee")
    with pytest.raises(hlo_opt.Error, match="exact, rounding, fast"):
        module.optimize(math="quick")


def test_copies_are_apart(module):
    copies = [module.copy(), copy.copy(module), copy.deepcopy(module)]
    copies.append(pickle.loads(pickle.dumps(module)))
    before = str(module)
    module.optimize()
    assert [str(other) for other in copies] == [before] * 4 and str(module) != before


def test_warns_of_what_a_proto_lacks(text):
    module = hlo_opt.load(text.replace("small", "small, num_partitions=4"))
    with pytest.warns(hlo_opt.HloWarning, match="num_partitions=4"):
        module.to_proto()


def test_evaluates(module):
    np.testing.assert_allclose(module.evaluate(X), X / np.sqrt(2 * X), rtol=1e-6)
    with pytest.raises(hlo_opt.Error, match="m.py:7"):
        module.evaluate(-X, stop_on_nan=True)
    matrix = np.arange(6).reshape(3, 2).T
    nested = identity("(s4[2,3], (bf16[], token[]))").evaluate((matrix, (1.5, None)))
    assert (nested[0].tolist(), nested[1]) == (matrix.tolist(), (1.5, None))
    assert identity("f32[<=4]").evaluate([1, 2]).tolist() == [1, 2]
    assert identity("u64[2]").evaluate([2**63 + 1, 1]).tolist() == [2**63 + 1, 1]


@pytest.mark.parametrize("shape, value, cause", [
    ("f32[4]", [1, 2], r"must be f32\[4\].*\(2,\)"),
    ("f32[<=4]", [0] * 5, r"argument 0 .* must be f32\[<=4\].*\(5,\)"),
    ("s32[2]", [1, 1.5], "1.5, which s32 cannot hold"),
    ("s32[2]", [1, float("nan")], "nan, which s32 cannot hold"),
    ("u64[2]", [2**63 + 1, -1], "which u64 cannot hold"),
    ("s32[]", 1.5, "1.5, which s32 cannot hold"),
    ("u8[]", -1, "-1, which u8 cannot hold"),
    ("f32[]", 1e300, "f32 cannot hold"),
    ("s4[]", 9, "out of range"),
    ("f32[]", 1j, "holds complex128"),
    ("f32[]", "1", "must hold f32"),
    ("(f32[], f32[])", (1,), "must be a tuple"),
])
def test_refuses_an_argument_that_does_not_fit(shape, value, cause):
    with pytest.raises(hlo_opt.Error, match=cause):
        identity(shape).evaluate(value)


def test_reports_agree_with_the_installed_command(module, text):
    def command(flag):
        program = Path(sys.executable).with_name("hlo-opt")
        return subprocess.check_output([program, flag], input=text, text=True).rstrip()

    assert str(module.stats()) == command("--stats")
    assert str(module.memory()) == command("--memory")
    assert str(module.table()) == command("--emit=jsonl")


def test_reports_are_rows_and_pictures(module):
    cost = module.cost(by="opcode")
    frame = pandas.DataFrame(cost.rows).set_index("key")
    assert frame.flops["add"] == 4 and frame.forward_flops.sum() == cost.flops
    memory = module.memory()
    assert memory.peak_bytes == sum(row["bytes"] for row in memory) >= 32
    assert module.stats().instructions == len(module.table()) == 7
    for report in (cost, memory, module.stats(), module.table()):
        assert report._repr_html_().count("<tr>") == len(report) + 1
    assert "<svg" in module.memory_curve()._repr_svg_()
    assert "rsqrt" in module.graph()._repr_svg_()


def test_a_name_stays_text_in_a_notebook(text):
    page = hlo_opt.load(text.replace("m.py", "<b>.py")).table()._repr_html_()
    assert "&lt;b&gt;.py" in page and "<b>" not in page


def test_diffs(module, text):
    assert not module.diff(hlo_opt.load(text.replace("doubled", "renamed")))
    diff = module.diff(hlo_opt.load(text.replace("multiply", "divide")))
    assert "multiply" in diff.rows[0]["before"] and "divide" in diff.rows[-1]["after"]
    assert "divide" in str(diff)
    elided = hlo_opt.load("ENTRY e { ROOT c = f32[99] constant({...}) }")
    assert [row["change"] for row in elided.diff(elided.copy())] == ["unknown"]
    optimized = module.copy()
    optimized.optimize()
    assert "FLOPs" in module.diff_summary(optimized)
