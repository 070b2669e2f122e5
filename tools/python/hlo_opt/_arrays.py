"""Arrays travel to and from the native module as .npy files, whose reader checks them again."""

import contextlib
import io
import sys
from typing import Any

import numpy as np

from ._errors import Error
from ._native import Shape

_DTYPES = {"pred": "?", "f16": "f2", "f64": "f8", "c64": "c8", "c128": "c16"}


def _dtype(element_type: str) -> np.dtype[Any]:
    """The smallest of NumPy's own types that holds all values of `element_type`."""
    if element_type[0] in "su" and element_type[1:].isdigit():
        kind = "i" if element_type[0] == "s" else "u"
        return np.dtype(f"{kind}{max(int(element_type[1:]) // 8, 1)}")
    return np.dtype(_DTYPES.get(element_type, "f4"))


def _unwrap_keys(value: object) -> object:
    """JAX's random keys are words of u32 in HLO."""
    jax = sys.modules.get("jax")
    if jax and isinstance(value, jax.Array) and jax.dtypes.issubdtype(
            value.dtype, jax.dtypes.prng_key):
        return jax.random.key_data(value)
    return value


def encode_array(value: object, element_type: str, what: str) -> bytes:
    """Floats are rounded to the type. Any other change of a value is an error."""
    given, dtype = np.asarray(value), _dtype(element_type)
    if not np.can_cast(given.dtype, np.complex128 if dtype.kind == "c" else np.float64):
        raise Error(f"{what} must hold {element_type}, but holds {given.dtype}")
    with np.errstate(all="ignore"):
        array = given.astype(dtype, copy=False)
        is_kept = np.isinf(array) == np.isinf(given) if dtype.kind in "fc" else array == given
        if dtype.kind in "iu" and given.dtype.kind == "f" and isinstance(value, (list, tuple)):
            # NumPy has made floats of a list such as [2**63 + 1, 1], and so may have rounded it.
            given = np.array(value, dtype=object)
            with contextlib.suppress(OverflowError, ValueError):
                array = given.astype(dtype)
            is_kept = array.astype(object) == given
    if not np.all(is_kept):
        raise Error(f"{what} has the value {given[~is_kept][0]}, which {element_type} cannot hold")
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def encode(value: object, shape: Shape, what: str) -> object:
    if shape.is_tuple:
        if not isinstance(value, (tuple, list)) or len(value) != len(shape.elements):
            raise Error(f"{what} must be a tuple of the shape {shape}")
        return tuple(
            encode(element, element_shape, f"element {i} of {what}")
            for i, (element, element_shape) in enumerate(zip(value, shape.elements))
        )
    if not shape.is_array:
        return b""
    value = _unwrap_keys(value)
    sizes = np.asarray(value).shape
    is_within = len(sizes) == shape.rank and all(n <= m for n, m in zip(sizes, shape.dimensions))
    if sizes != shape.dimensions and not (shape.is_dynamic and is_within):
        raise Error(f"{what} must be {shape}, but has the shape {sizes}")
    return encode_array(value, shape.element_type, what)


def decode(npy: bytes) -> object:
    return np.load(io.BytesIO(npy))
