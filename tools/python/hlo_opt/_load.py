"""Makes a module of whatever holds one."""

import os
import re
from typing import Any

from . import _native
from ._errors import Error
from ._module import Module

# How the parser's message starts when it has recognised MLIR.
_IS_MLIR = re.compile(r".*error: this is not HLO text, but (StableHLO|MLIR)")


def load(source: object, *, allow_unknown: bool = False) -> Module:
    """Reads and verifies a module.

    `source` is a `Lowered` or a `Compiled` of JAX, a path, the text of HLO or StableHLO, or the
    bytes of those or of a proto. A string is text if it has a line break or a `{`.
    `allow_unknown` carries unknown opcodes and attributes through as they are written.
    """
    if isinstance(source, str) and ("\n" in source or "{" in source):
        source = source.encode(errors="surrogateescape")
    if isinstance(source, (bytes, bytearray, memoryview)):
        return Module(_from_bytes(bytes(source), allow_unknown))
    if isinstance(source, (str, os.PathLike)):
        return Module(_from_file(os.fsencode(source), allow_unknown))
    return Module(_from_jax(source, allow_unknown))


def _from_bytes(data: bytes, allow_unknown: bool) -> _native.Module:
    try:
        return _native.parse(data, allow_unknown)
    except Error as error:
        if not _IS_MLIR.match(str(error)):
            raise
    return _from_stablehlo(data, allow_unknown)


def _from_file(path: bytes, allow_unknown: bool) -> _native.Module:
    os.stat(os.fsdecode(path))  # For the OSError that Python users expect.
    try:
        return _native.parse_file(b"./-" if path == b"-" else path, allow_unknown)
    except Error as error:
        if not _IS_MLIR.match(str(error)):
            raise
    with open(path, "rb") as file:
        return _from_stablehlo(file.read(), allow_unknown)


def _from_stablehlo(data: bytes, allow_unknown: bool) -> _native.Module:
    try:
        from jaxlib import _jax
    except ImportError as error:
        raise Error("this is StableHLO, and converting it to HLO needs jaxlib") from error
    try:
        computation = _jax.mlir.mlir_module_to_xla_computation(data.removeprefix(b"\xef\xbb\xbf"))
    except RuntimeError as error:
        raise Error(f"jaxlib cannot convert this StableHLO: {error}") from None
    devices = _device_counts(data.decode(errors="replace"))
    return _native.parse(computation.as_serialized_hlo_module_proto(), allow_unknown, devices)


def _device_counts(stablehlo: str) -> tuple[int, int]:
    """The replicas and the partitions, which the conversion to a proto drops."""
    counts = dict(re.findall(r"mhlo\.num_(replicas|partitions) = (\d{1,9})\b", stablehlo))
    return int(counts.get("replicas", 1)), int(counts.get("partitions", 1))


def _from_jax(stage: Any, allow_unknown: bool) -> _native.Module:
    """Goes through a proto, which unlike XLA's text has every constant and source line."""
    devices = None
    if hasattr(stage, "compiler_ir"):
        attributes = stage.compiler_ir("stablehlo").operation.attributes
        devices = _device_counts(" ".join(
            f"{name} = {attributes[name]}"
            for name in ("mhlo.num_replicas", "mhlo.num_partitions") if name in attributes))
        stage = stage.compiler_ir("hlo")
    elif hasattr(stage, "runtime_executable"):
        stage = stage.runtime_executable().hlo_modules()[0]
        header = stage.to_string().partition("\n")[0]
        counts = dict(re.findall(r", (replica_count|num_partitions)=(\d+)", header))
        devices = int(counts.get("replica_count", 1)), int(counts.get("num_partitions", 1))
    if not hasattr(stage, "as_serialized_hlo_module_proto"):
        advice = "; call its .lower(*args) first" if hasattr(stage, "lower") else ""
        raise TypeError(f"cannot load a module from a {type(stage).__name__}{advice}")
    return _native.parse(stage.as_serialized_hlo_module_proto(), allow_unknown, devices)
