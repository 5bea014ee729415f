"""Streamlit's options. They are given as flags, which outrank its config files and environment variables."""

from typing import Any

from app.charts.palette import BAD, GOOD

ADDRESS = "127.0.0.1"

_SAFETY = {
    "server.address": ADDRESS,
    "server.allowedHosts": [ADDRESS, "localhost"],
    "server.baseUrlPath": "",
    "server.enableCORS": True,
    "server.corsAllowedOrigins": [],
    "server.enableXsrfProtection": True,
    "server.enableStaticServing": False,
    "server.enableAgentApi": False,
    "server.showEmailPrompt": False,
    "server.headless": True,
    "browser.serverAddress": ADDRESS,
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
}
_RUNNING = {
    "server.fileWatcherType": "none",
    "logger.level": "warning",
    # A full collection would follow each look for a new commit.
    "runner.postScriptGC": False,
}
_THEME = {
    "theme.baseFontSize": 15,
    "theme.paddingTop": "0.5rem",
    "theme.paddingBottom": "2rem",
    "theme.metricValueFontWeight": 600,
    "theme.blueColor": GOOD,
    "theme.orangeColor": BAD,
    "theme.light.primaryColor": "#4b5563",
    "theme.dark.primaryColor": "#8b93a1",
}


def streamlit_options(port: int) -> dict[str, Any]:
    return {"server.port": port, "browser.serverPort": port} | _SAFETY | _RUNNING | _THEME
