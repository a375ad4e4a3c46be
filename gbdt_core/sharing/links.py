"""A project as text for a link's fragment or for the browser's storage."""

import base64
import binascii
import zlib
from dataclasses import replace

import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.sharing.project import PAGES, Project, View
from gbdt_core.sharing.schema import from_json, to_json

MAX_LINK_CHARACTERS = 6000
MAX_KEPT_MEGABYTES = 2
TABLE_KEY, LINKED_TABLE = "table", "link"
FRAGMENT_START = "#project="
_MAX_UNPACKED_MEGABYTES = 12  # JSON takes up to five times the room of CSV, for blanks.


def pack(project: Project, view: View, level: int = 9) -> str:
    """zlib ends with a checksum, which is what notices an altered link."""
    packed = zlib.compress(to_json(project, view), level)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def unpack(token: str, limits: Limits, called: str) -> tuple[Project, View]:
    limits = replace(limits, megabytes=_MAX_UNPACKED_MEGABYTES)
    unpacker = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(token + "==")
        content = unpacker.decompress(packed, limits.n_bytes + 1)
    except (binascii.Error, zlib.error, ValueError):
        content = b""
    limits.check_size(len(content), f"Unpacked, the {called}")
    if not unpacker.eof:
        raise InputError(
            f"This {called} is cut off or was altered. Ask for it again, in one piece."
        )
    return from_json(content, limits, called)


def make_link(base: str, project: Project, view: View) -> str | None:
    """None if it would be too long."""
    if _megabytes(project) > MAX_KEPT_MEGABYTES / 10:  # Too much to be worth trying.
        return None
    page = "" if view.page == PAGES[0] else view.page
    link = (
        f"{base.rstrip('/')}/{page}?{TABLE_KEY}={LINKED_TABLE}{FRAGMENT_START}{pack(project, view)}"
    )
    return link if len(link) < MAX_LINK_CHARACTERS else None


def open_link(token: str, limits: Limits) -> tuple[Project, View]:
    if len(token) > MAX_LINK_CHARACTERS:
        raise InputError(
            f"This link is longer than {MAX_LINK_CHARACTERS:,} characters, so the Share page did "
            "not make it. Ask for the project file."
        )
    return unpack(token, limits, "link")


def can_be_kept(table: pd.DataFrame) -> bool:
    return _csv_bytes(table) <= MAX_KEPT_MEGABYTES * 2**20


def pack_to_keep(project: Project) -> str:
    """For the browser's storage. Empty if the table is too large; a large batch is left behind."""
    if not can_be_kept(project.table):
        return ""
    if project.new_rows is not None and _megabytes(project) > MAX_KEPT_MEGABYTES:
        project = replace(project, new_rows=None)
    return pack(project, View(), level=1)


def _megabytes(project: Project) -> float:
    tables = [None if project.example else project.table, project.new_rows]
    return sum(_csv_bytes(table) for table in tables if table is not None) / 2**20


def _csv_bytes(table: pd.DataFrame) -> float:
    """Estimated from evenly spaced rows."""
    sample = table.iloc[:: len(table) // 300 + 1]
    text = sample.to_csv(index=False, header=False, lineterminator="\n").replace(".0,", ",")
    return len(text.encode()) * len(table) / max(len(sample), 1)
