"""Take a table's file out of a zip or gzip archive, without unpacking more than the limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePosixPath

from gbdt_core.errors import InputError
from gbdt_core.limits import UNPACKED_TOO_LARGE, Limits
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, listed, quoted

ZIP_MARK, _GZIP_MARK = b"PK\x03\x04", b"\x1f\x8b"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_TABLE_ENDINGS = (".csv", ".tsv", ".data", ".dat", ".xlsx", ".xls", ".ods", ".parquet", ".gz")


@contextmanager
def refusing_damage(*others: type[Exception]) -> Iterator[None]:
    """`others` are further errors by which a library reports it."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE + others:
        message = N_("The file is damaged, or protected by a password. Save it as xlsx or CSV.")
        raise InputError(_(message)) from None


def open_zip(content: bytes) -> zipfile.ZipFile:
    """Python unpacks other methods than deflate in steps of any size, so those are refused."""
    archive = zipfile.ZipFile(io.BytesIO(content))
    if any(each.compress_type > zipfile.ZIP_DEFLATED for each in archive.infolist()):
        raise InputError(_("This zip file is packed in an unusual way. Unpack it first."))
    return archive


def unpack(content: bytes, member: str | None, limits: Limits, notices: list[Notice]) -> bytes:
    """The file itself if it is no archive."""
    with refusing_damage():
        if members := member_names(content):
            archive, name = open_zip(content), _choose(members, member, notices)
            limits.check_size(archive.getinfo(name).file_size, UNPACKED_TOO_LARGE)
            with archive.open(name) as file:
                content = file.read(limits.n_bytes)
        if content.startswith(_GZIP_MARK):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.n_bytes + 1)
            limits.check_size(len(content), UNPACKED_TOO_LARGE)
    return content


def member_names(content: bytes) -> list[str]:
    """A zip's files, the likeliest table first. A workbook is a zip too, but has none."""
    if not content.startswith(ZIP_MARK):
        return []
    with refusing_damage():
        archive = open_zip(content)
    if any(name == "content.xml" or name.lower().startswith("xl/") for name in archive.namelist()):
        return []
    # macOS adds hidden files, and a data set comes with its description.
    files = [
        each
        for each in archive.infolist()
        if each.file_size and not PurePosixPath(each.filename).name.startswith(".")
    ]
    if not files:
        raise InputError(_("The file is empty."))
    files.sort(
        key=lambda each: (not each.filename.lower().endswith(_TABLE_ENDINGS), -each.file_size)
    )
    return [each.filename for each in files]


def _choose(members: Sequence[str], wanted: str | None, notices: list[Notice]) -> str:
    names = [quoted(name) for name in members]
    if wanted is not None and wanted not in members:
        message = N_("There is no file {name}. The archive has {files}.")
        raise InputError(_(message, name=quoted(wanted), files=listed(names)))
    if wanted is None and names[1:]:
        message = N_("File {name} was read. The archive also has {others}.")
        notices.append(Notice(_(message, name=names[0], others=listed(names[1:]))))
    return wanted or members[0]
