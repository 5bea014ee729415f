"""Compiled kernels on disk, keyed on the whole package.

Numba's own key is the kernel's file alone, so it would not notice an edit to a helper in another file.
Numba chooses the folder, and uses the user's cache where the install folder is read-only.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache


class CpuCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which a finished kernel has no use for."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


@cache
def _sources_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def enable_cache(dispatcher: Any, cache_type: type, body: Callable[..., None], backend: str) -> None:
    """Cache what `dispatcher` compiles under the name of `body`, if that is one of this package's own kernels."""
    if not body.__module__.startswith(f"{__package__}.") or body.__closure__:
        return
    try:
        disk = cache_type(body)
    except RuntimeError:  # No folder is writable: compile in each process.
        return
    name = f"{disk._impl.filename_base}.{backend}"
    disk._cache_file = type(disk._cache_file)(disk.cache_path, name, _sources_digest())
    dispatcher._cache = disk
