from app.cli.options import PortOption, StoreOption
from app.cli.terminal import note


def dashboard(port: PortOption = None, store: StoreOption = None) -> None:
    """Serve the dashboard on 127.0.0.1."""
    from app.dashboard.server import serve
    from tca.store import Store

    opened = Store(store)
    if not opened.head():
        note(f"There is no store at {opened.root} yet. The dashboard will show it after `tca load` or `tca demo`.")
    serve(opened.root, port)
