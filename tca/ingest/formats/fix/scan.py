"""One compiled pass over messages that finds all their tags. A regular expression for each tag is far slower."""

import numba
import numpy as np
from numpy.typing import NDArray

_SOH, _EQUALS, _ZERO, _CHECKSUM = 1, 61, 48, 10
_BEGIN = tuple(b"8=FIX")
_INLINE_BYTES = 12


def _scan(
    text: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    column_of: NDArray[np.int64],
    views: NDArray[np.uint32],
    is_used: NDArray[np.bool_],
) -> None:
    """Write each tag's first value to `views[column, row]`, zero until then, as an Arrow string view into `text`."""
    for row in range(len(bounds) - 1):
        at, end = bounds[row], bounds[row + 1]
        matched = 0
        while at < end and matched < len(_BEGIN):
            matched = matched + 1 if text[at] == _BEGIN[matched] else int(text[at] == _BEGIN[0])
            at += 1
        tag = 0
        while at < end and tag != _CHECKSUM:
            while at < end and text[np.uint64(at)] != _SOH:
                at += 1
            at, tag = at + 1, 0
            while at < end and _ZERO <= text[np.uint64(at)] < _ZERO + 10 and tag < len(column_of):
                tag = tag * 10 + text[np.uint64(at)] - _ZERO
                at += 1
            if at >= end or text[at] != _EQUALS or tag >= len(column_of) or column_of[tag] < 0:
                tag = 0
                continue
            start = at = at + 1
            while at < end and text[np.uint64(at)] != _SOH:
                at += 1
            column, length = column_of[tag], at - start
            if views[column, row, 0] == 0:
                # A view is the length, then a short value itself, or else its first 4 bytes and where it is.
                views[column, row, 0], is_used[column] = length, True
                for byte in range(length if length <= _INLINE_BYTES else 4):
                    views[column, row, 1 + (byte >> 2)] |= np.uint32(text[np.uint64(start + byte)]) << 8 * (byte & 3)
                if length > _INLINE_BYTES:
                    views[column, row, 3] = start


try:
    scan = numba.njit(cache=True, nogil=True)(_scan)
except RuntimeError:  # No folder is writable: compile in each process.
    scan = numba.njit(nogil=True)(_scan)
