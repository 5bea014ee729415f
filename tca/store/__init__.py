"""A folder of immutable Parquet files, and numbered commits that list them."""

from tca.store.draft import Draft, MemoryDraft
from tca.store.manifest import DataFile, Manifest
from tca.store.snapshot import Snapshot
from tca.store.store import Store, StorePath

__all__ = ["DataFile", "Draft", "Manifest", "MemoryDraft", "Snapshot", "Store", "StorePath"]
