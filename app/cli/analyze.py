from typing import Annotated

import typer

from app.cli.options import DeviceOption, FromOption, StoreOption, ToOption, day_of
from app.cli.terminal import progress_bar, say_analysis


def analyze(
    first: FromOption = None,
    last: ToOption = None,
    force: Annotated[bool, typer.Option("--force", help="Also recompute those dates that are up to date.")] = False,
    store: StoreOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Recompute results, for example after a change of settings."""
    import tca

    with progress_bar() as progress:
        analysis = tca.analyze(
            store, first=day_of(first), last=day_of(last), force=force, device=device, progress=progress
        )
    say_analysis(analysis)
