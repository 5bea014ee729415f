from pathlib import Path
from typing import Annotated

import typer

from app.cli.options import DeviceOption, PortOption, StoreOption
from app.cli.terminal import progress_bar, say, say_analysis


def demo(
    dashboard: Annotated[bool, typer.Option(help="Open the dashboard, or else write a workbook and stop.")] = True,
    port: PortOption = None,
    store: StoreOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Build a store of a synthetic desk, and open the dashboard on it."""
    from app.demo import build_demo
    from tca.store import Store

    root: Path = Store(store).root
    with progress_bar() as progress:
        loaded = build_demo(root, device=device, progress=progress)
    say(f"The synthetic sample desk is in {root}.")
    if loaded:
        say_analysis(loaded.analysis)
    if dashboard:
        from app.dashboard.server import serve

        serve(root, port=port)
        return
    from app.workbook import write_report
    from tca.schema import ORDER_TCA

    last_day = Store(root).snapshot().dates(ORDER_TCA)[-1]
    with progress_bar() as progress:
        write_report(root / "demo-report.xlsx", root, first=last_day, progress=progress)
    say(f"Its last day's workbook is {root / 'demo-report.xlsx'}.")
