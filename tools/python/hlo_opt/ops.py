"""What a pass builds with: the functions of the C++ library, under Python's names.

Each takes instructions, values and plain numbers, checks the shapes, and gives a `Value`.
"""

import numpy as _np

from . import _arrays, _native
from ._native.ops import *  # noqa: F401, F403


def constant(values: object, element_type: str) -> _native.Value:
    """An array as a constant of a type such as "f32"."""
    npy = _arrays.encode_array(values, element_type, "the constant")
    return _native.constant(npy, element_type, _np.asarray(values).shape)
