"""Passes: the built-in ones by name, and Python functions."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._native import Instruction

Keeps = Literal["value", "rounding", "ordinary", "distribution", "validity"]
Math = Literal["exact", "rounding", "fast"]
Function = Callable[[Instruction], object]
NativeStep = str | tuple[str, tuple[str, ...], bool, str, object]


@dataclass(frozen=True)
class Rewrite:
    """A pass that `rewrite` has made of a function."""

    function: Function
    opcodes: tuple[str, ...] = ()
    fusions: bool = False
    keeps: Keeps = "rounding"

    def __call__(self, instruction: Instruction) -> object:
        return self.function(instruction)


Pass = str | Function


def rewrite(*opcodes: str, fusions: bool = False,
            keeps: Keeps = "rounding") -> Callable[[Function], Rewrite]:
    """Makes a pass of a function that gets each instruction with one of `opcodes`, or each of all.

    The function returns the value to replace it by, or None to leave it. With `fusions` it also
    gets those inside fusions. `keeps` is what `validate=True` holds the pass to.
    """
    if not all(isinstance(opcode, str) for opcode in opcodes):
        raise TypeError('rewrite takes opcodes, as in @hlo_opt.rewrite("rsqrt")')
    for opcode in opcodes:
        _native.check_opcode(opcode)
    return lambda function: Rewrite(function, opcodes, fusions, keeps)


def list_passes() -> dict[str, str]:
    """The name and the summary of each built-in pass."""
    return dict(_native.pass_summaries())


def native_steps(passes: Iterable[Pass]) -> list[NativeStep]:
    return [step if isinstance(step, str) else _native_step(step) for step in passes]


def _native_step(step: Function) -> NativeStep:
    if not callable(step):
        raise TypeError(f"a pass is a string or a function, and not a {type(step).__name__}")
    if not isinstance(step, Rewrite):
        step = Rewrite(step)
    name = getattr(step.function, "__name__", type(step.function).__name__)
    return name, step.opcodes, step.fusions, step.keeps, step.function
