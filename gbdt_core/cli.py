"""The `gbdt-explorer` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gbdt_core.errors import InputError
from gbdt_core.limits import LOCAL
from gbdt_core.model import waking
from gbdt_core.opening.model_sources import is_model
from gbdt_core.paths import APP_FOLDER
from gbdt_core.tables.table_reader import load
from gbdt_core.ui.state.address_bar import start_with
from gbdt_core.wording.messages import _


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a whole number from 1 to 65535")
    return int(text)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gbdt-explorer", description="Watch gradient boosted trees at work, in the browser."
    )
    parser.add_argument(
        "table", nargs="?", metavar="TABLE", help="a table, project or model file to open"
    )
    parser.add_argument(
        "model", nargs="?", metavar="MODEL", help="a model file to go with the table"
    )
    parser.add_argument("--piped", action="store_true", help=argparse.SUPPRESS)  # For `explore`.
    parser.add_argument("--port", type=_port, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parse(arguments)
    try:
        limits = LOCAL.overridden()
        paths = [Path(each) for each in (options.table, options.model) if each]
        files = [(path.name, load(path, limits.for_projects)) for path in paths]
        if len(files) == 2 and sum(is_model(content) for _name, content in files) != 1:
            raise InputError(_("Of two files, one must be a table and one a model."))
        if options.piped:
            files = [("", sys.stdin.buffer.readline())]
        if files:
            start_with(files, limits)  # A bad file is refused where its owner is looking.
    except InputError as error:
        sys.exit(f"gbdt-explorer: {error}")
    if options.piped:
        # The caller reads no more of the log, which would fill its pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        waking.end_with_the_caller()
    os.environ.update(limits.as_environment())
    waking.begin()
    flags = {
        "server.address": options.host,
        "server.port": options.port,
        "server.headless": "true" if options.no_browser else None,
        "server.maxUploadSize": limits.for_projects.megabytes,
    }
    given = [f"--{name}={value}" for name, value in flags.items() if value is not None]

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_FOLDER / "streamlit_app.py"), *given], prog_name="streamlit")
