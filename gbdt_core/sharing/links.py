"""A project and a view as a link's fragment."""

import base64
import binascii
import zlib
from urllib.parse import urlsplit

import pandas as pd

from gbdt_core.errors import InputError
from gbdt_core.limits import Limits
from gbdt_core.sharing.project import Project
from gbdt_core.sharing.project_format import Refusals, from_json, to_json
from gbdt_core.sharing.view import PAGES, View
from gbdt_core.wording.messages import N_, _

MAX_LINK_CHARACTERS = 6000
TABLE_KEY, LINKED_TABLE = "table", "link"
FRAGMENT_START = "#project="
_MOST_BYTES_TO_TRY = 200_000
OF_A_LINK = Refusals(
    N_("Unpacked, the link is larger than the limit of {megabytes:,} MB."),
    N_("This is not a GBDT Explorer link."),
    N_("This link was made by a newer GBDT Explorer. Update to open it."),
    N_("This link is cut off or was altered. Ask for it again, in one piece."),
)


def pack(content: bytes, level: int = 9) -> str:
    """zlib ends with a checksum, which is what notices an altered link."""
    return base64.urlsafe_b64encode(zlib.compress(content, level)).decode().rstrip("=")


def unpack(token: str, limits: Limits, refusals: Refusals) -> bytes:
    unpacker, limits = zlib.decompressobj(), limits.for_projects
    try:
        content = unpacker.decompress(base64.urlsafe_b64decode(token + "=="), limits.n_bytes + 1)
    except (binascii.Error, zlib.error, ValueError):
        content = b""
    limits.check_size(len(content), refusals.too_large)
    if not unpacker.eof:
        raise InputError(_(refusals.damaged))
    return content


def make_link(base: str, project: Project, view: View) -> str | None:
    """None if it would be too long."""
    if project.opened and project.opened.n_nodes > MAX_LINK_CHARACTERS:
        return None
    frames = [None if project.example else project.source.frame, project.new_rows]
    if sum(csv_bytes(frame) for frame in frames if frame is not None) > _MOST_BYTES_TO_TRY:
        return None
    page, token = "" if view.page == PAGES[0] else view.page, pack(to_json(project, view))
    link = f"{base.rstrip('/')}/{page}?{TABLE_KEY}={LINKED_TABLE}{FRAGMENT_START}{token}"
    return link if len(link) < MAX_LINK_CHARACTERS else None


def is_local(address: str) -> bool:
    """On any other computer, it would name that computer."""
    host = urlsplit(address).hostname or ""
    return host in ("localhost", "::1", "0.0.0.0") or host.startswith("127.")


def open_link(token: str, limits: Limits) -> tuple[Project, View]:
    if len(token) > MAX_LINK_CHARACTERS:
        raise InputError(
            _(
                "This link is longer than {most:,} characters, so the Share page did not make it. "
                "Ask for the project file.",
                most=MAX_LINK_CHARACTERS,
            )
        )
    return from_json(unpack(token, limits, OF_A_LINK), limits, OF_A_LINK)


def csv_bytes(frame: pd.DataFrame) -> float:
    """Estimated from evenly spaced rows."""
    sample = frame.iloc[:: len(frame) // 300 + 1]
    text = sample.to_csv(index=False, header=False, lineterminator="\n").replace(".0,", ",")
    return len(text.encode()) * len(frame) / max(len(sample), 1)
