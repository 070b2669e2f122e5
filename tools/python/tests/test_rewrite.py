"""Passes that are written in Python."""

import numpy as np
import pytest

import hlo_opt
from hlo_opt import ops

M = np.array([[4, 1, 2], [3, 9, 5], [8, 7, 6]], np.float32)
SQUARE = "ENTRY e {\n m = f32[3,3] parameter(0)\n ROOT r = f32[3,3] negate(m)\n}"


def built(formula):
    """The module whose result is `formula` of its parameter."""
    module = hlo_opt.load(SQUARE)
    assert module.run(lambda i: formula(i.operands[0]) if i.is_root else None)
    return module


def test_a_pass_replaces_and_is_validated(module):
    @hlo_opt.rewrite("rsqrt")
    def expand_rsqrt(rsqrt):
        return 1 / ops.sqrt(rsqrt.operands[0])

    assert module.run("call-inliner", expand_rsqrt, "dce", validate=True)
    [divide] = module.instructions("divide")
    assert divide.operands[1].opcode == "sqrt" and divide.source == ("m.py", 7)
    assert not module.run(expand_rsqrt)


def test_a_wrong_pass_is_named_and_undone(module):
    @hlo_opt.rewrite("rsqrt")
    def forget_to_divide(rsqrt):
        return ops.sqrt(rsqrt.operands[0])

    before = str(module)
    with pytest.raises(hlo_opt.Error, match="forget_to_divide"):
        module.run("dce", forget_to_divide, validate=True)
    assert str(module) == before
    assert module.run(hlo_opt.rewrite("rsqrt", keeps="validity")(forget_to_divide), validate=True)


@pytest.mark.parametrize("formula, expected", [
    (lambda m: (2 - m) * np.float32(3) / m ** 2, (2 - M) * 3 / M ** 2),
    (lambda m: np.int64(2) * (m @ ops.transposed(m)), 2 * M @ M.T),
    (lambda m: ops.select((m > 2) & ~(m == 9), m, 0), np.where((M > 2) & (M != 9), M, 0)),
    (lambda m: m - ops.sum(m, [0]), M - M.sum(0)),
    (lambda m: m - ops.reduce(m, -np.inf, [0, 1], ops.maximum), M - 9),
    (lambda m: ops.sort(m, -1, lambda a, b: a < b), np.sort(M)),
    (lambda m: m + ops.constant([1, 2, 3], "f32"), M + [1, 2, 3]),
    (lambda m: ops.convert(ops.iota("s32", [3, 3], 0) << 1, "f32"), np.indices((3, 3))[0] * 2),
    (lambda m: ops.pad(ops.slice_in(m, 0, 1, 3), 0, [(0, 1, 0), (0, 0, 0)]), [*M[1:], [0] * 3]),
    (lambda m: ops.dot(m, m, ([0], [0])), M.T @ M),
    (lambda m: ops.elementwise("log-plus-one", [m]), np.log1p(M)),
    (lambda m: ops.for_loop(3, m, lambda i, s: ops.set_row(s, i, ops.row(m, 2 - i))), M[::-1]),
    (lambda m: ops.while_loop((m, m), lambda s: ops.all(s[0] < 20, [0, 1]),
                              lambda s: (s[0] + s[1], s[1]))[0], 3 * M),
    (lambda m: ops.cond(ops.any(m < 0, [0, 1]), lambda: m, lambda: m * m), M * M),
    (lambda m: ops.fuse("kLoop", lambda: ops.exp(m) + m), np.exp(M) + M),
    (lambda m: ops.apply_like(m.users[0], [m + 1]), -M - 1),
    (lambda m: abs(m.users[0]) + m.users[0] * 3, -2 * M),
])
def test_values_compute_what_they_say(formula, expected):
    np.testing.assert_allclose(built(formula).evaluate(M), expected, rtol=1e-5)


@pytest.mark.parametrize("formula, error, cause", [
    (lambda m: m + ops.iota("f32", [2], 0), hlo_opt.Error, r"<string>:3:7: error: .*f32\[2\]"),
    (lambda m: ops.sum(m, [0]), hlo_opt.Error, r"must be f32\[3,3\]"),
    (lambda m: ops.convert(m, "s8") + 300, hlo_opt.Error, "s8 cannot hold 300"),
    (lambda m: ops.convert(m, "float"), hlo_opt.Error, "not an element type"),
    (lambda m: ops.elementwise("sort", [m]), hlo_opt.Error, "not an elementwise"),
    (lambda m: ops.for_loop(2, m, lambda i, s: None), hlo_opt.Error, "gave a NoneType"),
    (lambda m: m if m > 0 else -m, TypeError, "ops.select"),
    (lambda m: ops.select(m == m, m, 0), TypeError, "incompatible"),
    (lambda m: ops.for_loop(2, m, lambda i, s: 1 / 0), ZeroDivisionError, "zero"),
])
def test_a_mistake_is_an_exception(formula, error, cause):
    with pytest.raises(error, match=cause):
        built(formula)


def test_a_pass_may_decline(module):
    def decline(instruction):
        if instruction.opcode == "rsqrt":
            raise hlo_opt.Unsupported("the chip is asleep")
        return instruction

    with pytest.warns(hlo_opt.HloWarning, match="the chip is asleep"):
        assert not module.run(decline)


def test_a_pass_cannot_close_a_cycle_or_reach_into_another_module(module):
    other = module.copy()
    for source in (lambda r: r.users[0], lambda r: other.instruction("x")):
        with pytest.raises(hlo_opt.Error, match="does not depend on"):
            module.run(hlo_opt.rewrite("rsqrt")(source))


def test_a_value_ends_with_its_call(module):
    kept = []
    module.run(hlo_opt.rewrite("rsqrt")(lambda r: kept.append(r.operands[0] + 1)))
    for use in (lambda: kept[0] + 1, lambda: kept[0].shape, lambda: module.run(lambda i: kept[0])):
        with pytest.raises(hlo_opt.Error, match="only during the call"):
            use()
    with pytest.raises(hlo_opt.Error, match="only in a function"):
        module.entry.root + 1


def test_a_pass_cannot_use_its_whole_module(module):
    for use in (lambda i: module.optimize(), lambda i: str(module), lambda i: module.memory()):
        with pytest.raises(hlo_opt.Error, match="while a pass runs"):
            module.run(use)
