"""The class that users work with."""

import logging
import warnings
from collections.abc import Callable
from typing import Any, Literal

from . import _arrays, _native
from ._errors import Error, HloWarning
from ._native import Computation, Instruction
from ._passes import Math, Pass, native_steps
from ._reports import CostReport, Diff, Graph, MemoryReport, Picture, Stats, Table

Validate = bool | Literal["partial"]

_log = logging.getLogger("hlo_opt")


def check_validate(validate: Validate) -> None:
    if validate not in (True, False, "partial"):
        raise Error(f"validate must be True, False or 'partial', but is {validate!r}")


class Module:
    """A valid HLO module. `hlo_opt.load` makes one."""

    def __init__(self, native: _native.Module) -> None:
        if not isinstance(native, _native.Module):
            raise TypeError("use hlo_opt.load to make a module")
        self._native = native

    def __repr__(self) -> str:
        return f"<Module {self.name}: {self._native.instruction_count} instructions>"

    def __str__(self) -> str:
        return self.to_text()

    def __reduce__(self) -> tuple[Callable[..., "Module"], tuple[str]]:
        return _unpickle, (self.to_text(),)

    def __deepcopy__(self, memo: object) -> "Module":
        return self.copy()

    def copy(self) -> "Module":
        return Module(self._native.copy())

    __copy__ = copy

    def to_text(self, *, metadata: bool = True, short: bool = False) -> str:
        """HLO text with all constants."""
        return self._native.text(metadata, not short)

    def to_proto(self) -> bytes:
        """An HloModuleProto. It warns of what that cannot hold, such as `num_partitions`."""
        proto, losses = self._native.proto_and_losses()
        if losses:
            warnings.warn(f"the proto leaves out {'; '.join(losses)}", HloWarning, stacklevel=2)
        return proto

    # Walking.

    @property
    def name(self) -> str:
        return self._native.name

    @property
    def entry(self) -> Computation:
        return self._native.entry

    @property
    def computations(self) -> list[Computation]:
        """In the order of the text, so callees come first."""
        return self._native.computations

    def instructions(self, *opcodes: str) -> list[Instruction]:
        """Those of all computations that have one of `opcodes`, or else all."""
        for opcode in opcodes:
            _native.check_opcode(opcode)
        every = (i for computation in self.computations for i in computation.instructions)
        return [i for i in every if not opcodes or i.opcode in opcodes]

    def instruction(self, name: str) -> Instruction:
        found = self._native.find_instruction(name.removeprefix("%"))
        if found is None:
            raise KeyError(name)
        return found

    # Changing and running.

    def run(self, *passes: Pass, validate: Validate = False, math: Math = "exact",
            rtol: float | None = None, atol: float | None = None) -> bool:
        """Runs passes in order, and returns whether they changed the module.

        Each is a list as for `--passes`, "-O", or a function: see `rewrite`. `validate=True` raises
        if a pass changes the module's meaning, and warns of what it could not check; "partial"
        accepts that. After any exception the module is as it was before.
        """
        return self._run(passes, validate, math, rtol, atol)

    def optimize(self, *, validate: Validate = False, math: Math = "exact") -> bool:
        """The same as `run("-O")`."""
        return self._run(("-O",), validate, math)

    def _run(self, passes: tuple[Pass, ...], validate: Validate, math: Math,
             rtol: float | None = None, atol: float | None = None) -> bool:
        check_validate(validate)
        if not all(tolerance is None or tolerance >= 0 for tolerance in (rtol, atol)):
            raise Error("rtol and atol must be at least 0")
        changed, declines, checks, is_all_checked = _native.run(
            self._native, native_steps(passes), math, bool(validate), rtol, atol)
        if checks:
            _log.info("%s", checks.rstrip())
        if declines:
            warnings.warn(declines.rstrip(), HloWarning, stacklevel=3)
        if not is_all_checked and validate != "partial":
            message = f"no fault was found, but not all was checked:\n{checks.rstrip()}"
            warnings.warn(message, HloWarning, stacklevel=3)
        return changed

    def evaluate(self, *arguments: object, seed: int = 0, one_device: bool = False,
                 stop_on_nan: bool = False, stop_on_inf: bool = False,
                 max_memory: int | None = None, max_work: int | None = None) -> Any:
        """The entry's value on the interpreter: a NumPy array, or a tuple of such.

        Floats that NumPy lacks, such as bf16, come back as float32. The options are those of
        `hlo-opt --run`.
        """
        parameters = self.entry.parameters
        if len(arguments) != len(parameters):
            raise Error(
                f"{self.name} takes {len(parameters)} arguments, but got {len(arguments)}; JAX "
                "passes *jax.tree.leaves(args), and drops unused ones unless keep_unused=True")
        encoded = [
            _arrays.encode(argument, parameter.shape, f"argument {i} ('{parameter.name}')")
            for i, (argument, parameter) in enumerate(zip(arguments, parameters))
        ]
        return self._native.evaluate(
            encoded, seed, one_device, stop_on_nan, stop_on_inf, max_memory, max_work)

    # Reports. Each is a snapshot.

    def stats(self) -> Stats:
        return Stats(*_native.stats(self._native))

    def cost(self, by: Literal["scope", "line", "opcode", "type", "instruction"] = "scope", *,
             depth: int = 0, top: int = 0) -> CostReport:
        """Where the FLOPs and bytes go. Unless 0, `depth` cuts scopes and `top` limits the rows."""
        return CostReport(*_native.cost(self._native, by, depth, top))

    def memory(self, *, top: int = 0) -> MemoryReport:
        """The peak, and the tensors that are live there: all, or the `top` largest."""
        return MemoryReport(*_native.memory(self._native, top))

    def table(self) -> Table:
        """A row for each instruction, with its cost and its source line."""
        return Table.of_json_lines(_native.json_lines(self._native))

    def memory_curve(self) -> Picture:
        """Live bytes over time, by scope."""
        return Picture(_native.memory_svg(self._native))

    def graph(self, *, fold_above: int = 300) -> Graph:
        """The instructions or, if there are more than `fold_above`, an outline."""
        return Graph(_native.dot(self._native, fold_above))

    def diff(self, other: "Module") -> Diff:
        """The changes from this program to `other`. Names, order and metadata do not count."""
        return Diff(*_native.diff(self._native, other._native))

    def diff_summary(self, other: "Module") -> str:
        """Why `other` costs more or less, in a few lines."""
        return _native.diff_summary(self._native, other._native)


def _unpickle(text: str) -> Module:
    return Module(_native.parse(text.encode(errors="surrogateescape"), True))
