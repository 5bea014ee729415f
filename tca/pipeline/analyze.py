"""`tca.analyze`."""

import datetime

from tca.errors import FillscopeError
from tca.pipeline.analyser import Analyser, Analysis
from tca.pipeline.devices import DeviceName, choose_device
from tca.pipeline.progress import Progress, quiet
from tca.store import Store, StorePath


def analyze(
    store: StorePath = None,
    *,
    first: datetime.date | None = None,
    last: datetime.date | None = None,
    force: bool = False,
    device: DeviceName = "auto",
    progress: Progress = quiet,
) -> Analysis:
    """Recompute the results whose inputs or settings have changed and, with `force`, all from `first` to `last`.

    Results that are out of date are recomputed whatever their date, so that a commit never mixes settings.
    """
    since, until = first or datetime.date.min, last or datetime.date.max
    if since > until:
        raise FillscopeError(f"The first date, {since}, is after the last, {until}.")
    opened, chosen = Store(store), choose_device(device)
    opened.snapshot()
    return opened.transact(
        lambda draft, settings: Analyser(draft, settings, chosen, progress).run(
            lambda date: force and since <= date <= until
        )
    )
