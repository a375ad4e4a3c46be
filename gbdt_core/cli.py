"""The `gbdt-explorer` command."""

import argparse
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from gbdt_core.errors import InputError
from gbdt_core.limits import LOCAL
from gbdt_core.paths import APP_FOLDER
from gbdt_core.sharing.project import Project
from gbdt_core.tables.example_tables import DEFAULT_EXAMPLE
from gbdt_core.ui.state.address_bar import START_FILE_VARIABLE, open_start_file


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a whole number from 1 to 65535")
    return int(text)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gbdt-explorer", description="Watch gradient boosted trees at work, in the browser."
    )
    parser.add_argument("table", nargs="?", metavar="TABLE", help="a table or project file to open")
    parser.add_argument("--port", type=_port, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    try:
        limits = LOCAL.overridden()
        if options.table:
            path = Path(options.table).expanduser().resolve()
            open_start_file(path, limits)  # A bad file is refused where its owner is looking.
            os.environ[START_FILE_VARIABLE] = str(path)
    except InputError as error:
        sys.exit(f"gbdt-explorer: {error}")
    os.environ.update(limits.as_environment())
    # Load or compile the engine while the server and the browser start.
    threading.Thread(target=Project.of_example(DEFAULT_EXAMPLE).train, daemon=True).start()
    flags = {
        "server.address": options.host,
        "server.port": options.port,
        "server.headless": "true" if options.no_browser else None,
        "server.maxUploadSize": limits.for_projects.megabytes,
    }
    given = [f"--{name}={value}" for name, value in flags.items() if value is not None]

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_FOLDER / "streamlit_app.py"), *given], prog_name="streamlit")
