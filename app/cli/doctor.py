import typer

from app.cli.options import StoreOption
from app.cli.terminal import say_table


def doctor(store: StoreOption = None) -> None:
    """Check this machine and the store. Exits with 1 if something is wrong."""
    import tca

    checks = tca.doctor(store)
    say_table(["Check", "Result", ""], checks)
    if any(check.result == "failed" for check in checks):
        raise typer.Exit(1)
