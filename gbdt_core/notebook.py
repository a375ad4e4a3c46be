"""`explore`: the app in a process of its own, which lives no longer than its caller.

The project travels through the process's standard input, so no file is written. That pipe closes
however the caller ends, and the server then stops.
"""

import atexit
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.limits import LOCAL
from gbdt_core.model.trained_model import Model
from gbdt_core.model.training import find_name, settle
from gbdt_core.opening.column_matching import widened
from gbdt_core.opening.model_sources import read_model
from gbdt_core.opening.opened_model import OpenedModel
from gbdt_core.sharing.project import Project, usual_settings
from gbdt_core.sharing.project_format import to_json
from gbdt_core.sharing.view import View
from gbdt_core.tables.cell_texts import column_text, text_series
from gbdt_core.tables.column_roles import guess_target
from gbdt_core.tables.settled_table import Table, with_spelling
from gbdt_core.tables.typed_columns import Role
from gbdt_core.wording.messages import _

_HOST, _START_SECONDS = "127.0.0.1", 120
# The caller's own copy of the package, wherever it was imported from.
_SERVE = "import sys; sys.path.append(sys.argv.pop(1)); from gbdt_core.cli import main; main()"


class Explorer:
    """A running app. `close`, or the end of a `with` block, stops it."""

    def __init__(self, project: Project) -> None:
        content = to_json(project, View())
        with socket.create_server((_HOST, 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://{_HOST}:{port}"
        options = ["--piped", "--no-browser", f"--host={_HOST}", f"--port={port}"]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, str(Path(__file__).parents[1]), *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Interrupting a cell must not stop it.
        )
        atexit.register(self.close)
        try:
            self._start(content, port)
        except BaseException:
            self.close()
            raise

    def _start(self, content: bytes, port: int) -> None:
        given, said = self._process.stdin, self._process.stderr
        assert given and said
        given.write(content + b"\n")
        given.flush()
        deadline = time.monotonic() + _START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex((_HOST, port)) == 0:
                    return
            time.sleep(0.1)
        self._process.kill()
        reason = said.read().decode(errors="replace").strip()
        raise InputError(_("The app did not start. {reason}", reason=reason))

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._process:  # This closes the pipes and waits.
            self._process.kill()

    def __enter__(self) -> "Explorer":
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<GBDT Explorer at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{self.url}" target="_blank">GBDT Explorer: {self.url}</a>'


def _storable(frame: pd.DataFrame) -> Table:
    """With only the types of column that a project holds."""
    table = settle(frame, LOCAL.overridden())
    plain = pd.DataFrame(
        {  # Categories stay as they are written: to a library, "NA" can be one.
            column.name: text_series(column_text(frame.iloc[:, place]))
            if column.kind is Role.CATEGORY
            else column.to_series()
            for place, column in enumerate(table.columns)
        }
    )
    kinds = {column.name: column.kind for column in table.columns}
    return Table.of(with_spelling(plain, table.spelling), kinds)


def _project(source: object, target: str | None) -> Project:
    if isinstance(source, pd.DataFrame):
        table = _storable(source)
        name = guess_target(table.columns) if target is None else find_name(table.names, target)
        return Project(_("table"), table, name, usual_settings(table))
    if target is not None:
        raise InputError(_("A target needs a table."))
    if not isinstance(source, Model):
        return Project.of_model(_("model"), read_model(source, LOCAL.overridden()))
    if isinstance(source, OpenedModel) and not source.has_table:
        return Project.of_model(_("model"), source.stored)
    frame = with_spelling(source.data.table, source.data.spelling)
    table = _storable(widened(frame) if source.origin else frame)
    roles = {name: role for name, (role, _why) in source.data.roles.items() if role != Role.TARGET}
    project = Project(_("table"), table, source.target, source.settings, roles)
    return (
        project.with_model(source.stored, source.target)
        if isinstance(source, OpenedModel)
        else project
    )


def explore(source: object, target: str | None = None, *, browser: bool = True) -> Explorer:
    """Open the app on a `Model`, a DataFrame, or whatever `open_model` takes."""
    explorer = Explorer(_project(source, target))
    if browser:
        webbrowser.open(explorer.url)
    return explorer
