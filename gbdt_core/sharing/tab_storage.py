"""What a browser tab keeps so that a reload loses nothing: all that the address cannot hold.

Unlike a link, it has the original too, with whatever the visitor has since deleted.
"""

from dataclasses import dataclass, replace

from gbdt_core.limits import Limits
from gbdt_core.sharing import links
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import (
    Document,
    KnownTables,
    Refusals,
    decoded,
    dump_project,
    encode,
    load_project,
)
from gbdt_core.sharing.stored_tables import of_type
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_

MAX_KEPT_MEGABYTES = 2
MOST_KEPT_NODES = 30_000  # Of an opened model.
_MOST_BYTES = MAX_KEPT_MEGABYTES * 2**20
_LOST = N_("The table that this tab had stored cannot be read. Upload it again.")
_REFUSALS = Refusals(_LOST, _LOST, _LOST, _LOST)


@dataclass(frozen=True)
class Work:
    project: Project
    original: Project  # What Reset goes back to.
    summary: str = ""  # How its file was read.


def can_be_kept(project: Project, known: KnownTables) -> bool:
    if project.opened and project.opened.n_nodes > MOST_KEPT_NODES:
        return False
    is_known = any(table is project.source for table in known.values())
    return is_known or links.csv_bytes(project.source.frame) <= _MOST_BYTES


def keeps_new_rows(project: Project) -> bool:
    return project.new_rows is None or links.csv_bytes(project.new_rows) <= _MOST_BYTES


def pack(work: Work, known: KnownTables) -> str:
    """Empty if the table is too large."""
    project, original = work.project, work.original
    if not can_be_kept(project, known):
        return ""
    document = _dump(project, known) | {"summary": work.summary}
    if original is not project and can_be_kept(original, known):
        document["original"] = _dump(original, {**known, "edited": project.source})
    return links.pack(encode(document), level=1)


def _dump(project: Project, known: KnownTables) -> Document:
    if not keeps_new_rows(project):
        project = replace(project, new_rows=None)
    return dump_project(project, known) | {"notices": project.source.notices}


def unpack(token: str, limits: Limits, known: KnownTables) -> Work:
    with decoded(links.unpack(token, limits, _REFUSALS), limits, _REFUSALS) as document:
        project = original = _load(document, limits, known)
        if "original" in document:
            original = _load(document["original"], limits, {**known, "edited": project.source})
        return Work(project, original, of_type(document.get("summary", ""), str))


def _load(document: Document, limits: Limits, known: KnownTables) -> Project:
    project = load_project(document, limits, known)
    if "columns" not in document["table"]:
        return project
    positions = range(len(project.source))
    notices = tuple(
        Notice(of_type(text, str), of_type(column, str), tuple(map(positions.index, rows)))
        for text, column, rows in document.get("notices", ())
    )
    return replace(project, source=replace(project.source, notices=notices))
