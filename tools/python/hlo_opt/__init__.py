"""Reads, optimizes, checks, runs and explains XLA HLO, from JAX or from files.

    module = hlo_opt.load(jax.jit(step).lower(*args))
    module.optimize()
    print(module.cost(by="scope"))
"""

from . import _native, jax, ops
from ._errors import Error, HloWarning, StaleHandleError, Unsupported
from ._load import load
from ._module import Module
from ._native import Computation, Instruction, Shape, Value
from ._passes import Rewrite, list_passes, rewrite
from ._reports import CostReport, Diff, Graph, MemoryReport, Picture, Stats, Table

__version__ = _native.version()

__all__ = [
    "Computation", "CostReport", "Diff", "Error", "Graph", "HloWarning", "Instruction",
    "MemoryReport", "Module", "Picture", "Rewrite", "Shape", "StaleHandleError", "Stats", "Table",
    "Unsupported", "Value", "jax", "list_passes", "load", "ops", "rewrite",
]
