from typing import Annotated

import typer

from app.cli.options import DeviceOption, StoreOption
from app.cli.terminal import progress_bar, say, say_analysis


def unload(
    load_id: Annotated[int, typer.Argument(metavar="LOAD", help="The load's number, as `tca status` lists it.")],
    store: StoreOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Withdraw a load, and analyse what is left. The record of it stays."""
    import tca

    with progress_bar() as progress:
        report = tca.unload(load_id, store, device=device, progress=progress)
    say(f"Withdrew load {load_id}: {', '.join(report.loads['source_file'].unique(maintain_order=True))}.")
    for line in report.notes:
        say(line)
    say_analysis(report.analysis)
