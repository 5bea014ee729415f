from app.cli.options import StoreOption
from app.cli.terminal import SYNTHETIC, counted, say, say_table

_MOST_LISTED = 15


def status(store: StoreOption = None) -> None:
    """Show what is loaded, and what market data the orders lack."""
    import tca

    found = tca.status(store)
    say(f"{found.root}, commit {found.commit} of {found.committed_at:%Y-%m-%d %H:%M} UTC")
    if found.synthetic:
        say(SYNTHETIC)
    if found.settings_changed:
        say("The settings have changed since these results were computed. Run `tca analyze`.")
    say("")
    say_table(["Table", "Rows", "Dates", "First", "Last"], found.tables.iter_rows())
    say("")
    if found.missing.is_empty():
        say("No order lacks market data.")
        return
    say(f"Market data is missing for {counted(found.missing.height, 'symbol-day')}:")
    say_table(["Date", "Symbol", "Missing", "Orders"], found.missing.head(_MOST_LISTED).iter_rows())
    if found.missing.height > _MOST_LISTED:
        say(f"and {found.missing.height - _MOST_LISTED:,} more.")
