"""A store of the synthetic sample desk."""

from typing import cast

from tca.errors import StoreError
from tca.pipeline.devices import DeviceName
from tca.pipeline.load import LoadReport, Tables, load
from tca.pipeline.progress import Progress, quiet
from tca.schema import LOADS
from tca.store import Store, StorePath


def build_demo(
    store: StorePath = None, *, device: DeviceName = "auto", progress: Progress = quiet
) -> LoadReport | None:
    """Load the sample desk, unless the store has it already."""
    opened = Store(store)
    loads = opened.snapshot().read(LOADS) if opened.head() else LOADS.empty()
    if (loads := loads.filter(loads["withdrawn_at"].is_null())).height:
        if loads["synthetic"].any():
            return None
        raise StoreError(
            f"{opened.root} holds your own data, and sample orders would be mixed with it.\n"
            "Choose another folder, as in: tca demo --store tca-demo"
        )
    from sample_data import generate_desk

    progress("Generating a synthetic desk", 0, 1)
    return load(store=store, device=device, synthetic=True, progress=progress, **cast(Tables, generate_desk().tables()))
