"""A kernel's annotations as Numba types, and as a check on the arguments it is given."""

from functools import cache
from typing import Any, get_type_hints

import numpy as np
from numba import from_dtype, types

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


@cache
def parameters(owner: Any) -> dict[str, Any]:
    """The annotations of a function's parameters or of a NamedTuple's fields."""
    hints = get_type_hints(owner, include_extras=True)
    return {name: hint for name, hint in hints.items() if name != "return"}


def numba_type(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if hasattr(hint, "__metadata__"):
        layout = hint.__metadata__[0]
        return types.Array(from_dtype(np.dtype(layout.dtype)), layout.dimensions, "C")
    return types.BaseTuple.from_types([numba_type(field) for field in parameters(hint).values()], hint)


def check(name: str, hint: Any, value: Any) -> None:
    """Compiled code trusts its arguments, so an array of another layout must never reach it."""
    if hint in _SCALARS:
        return
    if hasattr(hint, "__metadata__"):
        layout = hint.__metadata__[0]
        if (value.dtype, value.ndim) != layout or not value.flags.c_contiguous:
            raise TypeError(f"{name} must be contiguous with {layout}, not {value.dtype} of shape {value.shape}")
        return
    for field, field_hint in parameters(hint).items():
        check(f"{name}.{field}", field_hint, getattr(value, field))
