"""Work out how a text file is written: its encoding, its separator and its quotes."""

import codecs
import re
from collections.abc import Sequence

import pyarrow as pa

from gbdt_core.errors import InputError
from gbdt_core.tables.file_cells import HEAD_ROWS, are_values
from gbdt_core.tables.table_notices import Notice
from gbdt_core.wording.messages import N_, _, quoted

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": N_("Windows-1252 (Western)"),
    "cp1250": N_("Windows-1250 (Central European)"),
    "cp1251": N_("Windows-1251 (Cyrillic)"),
    "gb18030": N_("GBK (Simplified Chinese)"),
    "big5": N_("Big5 (Traditional Chinese)"),
    "cp932": N_("Shift JIS (Japanese)"),
    "cp949": N_("Windows-949 (Korean)"),
}
# Windows-1250 is too like Windows-1252 to be told from it by a few names.
_GUESSED = (*(ENCODINGS.keys() - {"cp1250"}), "ascii", "utf-8-sig", "utf-16-le", "utf-16-be")
# A lone ° or £ is evidence for nothing, and then the Western encoding is the likeliest.
_WESTERN_LEAD = 0.015
_LONG_ASCII = re.compile(rb"([\t-~]{16})[\t-~]+([\t-~]{16})")
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\r\n])"(?:[^"]|"")*+"')
SEPARATORS = {
    ",": N_("commas"),
    ";": N_("semicolons"),
    "\t": N_("tabs"),
    "|": N_("bars"),
    " ": N_("spaces"),
    "，": N_("full-width commas"),
}
SAMPLE_BYTES = 20_000
_OTHER_FORMATS = {
    rb'\s*(\{\s*"[^"]*"\s*:|\[\s*[\[{])': N_(
        "This is JSON, but not a GBDT Explorer project file. Save the table as CSV or xlsx."
    ),
    rb"(?i)\s*<(!doctype|!--|\?xml|(html|head|meta|body|div|style|table)[\s>])": N_(
        "This is HTML or XML. Copy the table from a browser and paste it, or save it as CSV."
    ),
}


def decode(content: bytes, encoding: str | None, notices: list[Notice]) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it had."""
    found = encoding or _guess_encoding(content)
    try:
        if found in ("ascii", "utf-8"):  # Checked in place: decoding would double the time.
            offsets = pa.array([0, len(content)]).buffers()[1]
            pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(content)).validate(full=True)
            return content.removeprefix(codecs.BOM_UTF8), "utf-8"
        text = content.decode(found).removeprefix("\ufeff")
    except (ValueError, LookupError):
        message = N_("The file is not {encoding} text. Set another encoding.")
        raise InputError(_(message, encoding=quoted(found))) from None
    if not encoding and not found.startswith("utf"):
        sample = re.search(r"[A-Za-z]{0,9}[^\0-\x7f][^,;\t\r\n]{0,12}", text)
        guess = _(
            "The encoding is a guess: {encoding}, which gives {sample}. "
            "Set the encoding if that is wrong.",
            encoding=_(ENCODINGS.get(found, found)),
            sample=quoted(sample[0] if sample else ""),
        )
        notices.append(Notice(guess))
    return text.encode(), found


def _guess_encoding(content: bytes) -> str:
    import chardet  # Slow to import, and not needed until a file is read.

    # Plain ASCII says nothing about the encoding, so start at the line where it ends.
    blocks = range(0, len(content), SAMPLE_BYTES)
    start = next((at for at in blocks if not content[at : at + SAMPLE_BYTES].isascii()), 0)
    start = (content.rfind(b"\n", 0, start) + 1) // 2 * 2  # Even, in case it is UTF-16.
    sample = content[start : start + 8 * SAMPLE_BYTES]
    guesses = chardet.detect_all(
        _LONG_ASCII.sub(rb"\1\2", sample),  # Or it would thin out the evidence.
        ignore_threshold=True,
        include_encodings=sorted(_GUESSED),
        compat_names=False,
    )
    best = max(
        guesses,
        key=lambda each: each["confidence"] + _WESTERN_LEAD * (each["encoding"] == "cp1252"),
    )
    if best["encoding"] is None:
        raise InputError(
            _(
                "This is not a text file, a workbook, a Parquet file or a zip or gzip archive. "
                "If it is text with control characters in it, set its encoding."
            )
        )
    return best["encoding"].replace("big5hkscs", "big5")


def refuse_other_formats(text: bytes) -> None:
    for start, message in _OTHER_FORMATS.items():
        if re.match(start, text[:SAMPLE_BYTES]):
            raise InputError(_(message))


def _first_lines(text: bytes) -> list[str]:
    sample = text[:SAMPLE_BYTES].decode(errors="ignore")
    lines = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), sample).splitlines()
    lines = lines[:-1] if len(text) > SAMPLE_BYTES and len(lines) > 1 else lines
    lines = [line.strip(" ") for line in lines if line.strip()]
    return ([line for line in lines if not re.match(r"#+( |$)", line)] or lines)[:HEAD_ROWS]


def find_quote(text: bytes, separator: str) -> str:
    """Single quotes count only if most lines have a whole cell in them."""
    lines, mark = _first_lines(text), re.escape(separator)
    n_quoted = sum(bool(re.search(f"(^|{mark})'[^']*'({mark}|$)", line)) for line in lines)
    return "'" if 2 * n_quoted > len(lines) and b'"' not in text else '"'


def find_separator(text: bytes) -> str:
    import clevercsv

    if declared := re.match(rb'"?sep=([ -~\t])"?[,;]*[\r\n]', text):
        return declared[1].decode()
    lines = _first_lines(text)
    if any(re.fullmatch(r"[-: ]*\|[-:| ]*-[-:| ]*", line[:999]) for line in lines):
        return "|"  # The rule under a Markdown table's header.
    # A separator stands on most lines.
    marks = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) >= len(lines)]
    if marks in ([], [","]) and _has_full_width_commas(lines):
        return "，"
    if not lines or _is_one_column(lines):
        return ";" if marks == [","] else ","
    if not marks:
        words = [_words(line) for line in lines[len(lines) // 2 :]]
        return " " if _are_aligned(words) and are_values(pa.array(words[-1])).any() else ","
    if marks == ["\t"] and _has_tabs_among_spaces(lines):
        return " "
    first = next(line for line in lines if any(mark in line for mark in marks))
    if any(mark in first and _n_alike(lines, mark) > _n_alike(lines, ",") for mark in marks):
        marks = [mark for mark in marks if mark != ","]  # They are decimal commas.
    sample = "\n".join(lines)
    dialect = clevercsv.Detector().detect(sample, delimiters=marks) if marks[1:] else None
    return dialect.delimiter if dialect and dialect.delimiter in marks else marks[0]


def _words(line: str) -> list[str]:
    return re.findall(r'"[^"]*"|\S+', line)


def _are_aligned(rows: Sequence[Sequence[str]]) -> bool:
    return len(set(map(len, rows))) == 1 and len(rows[0]) > 1


def _n_alike(lines: list[str], marks: str) -> int:
    """How many lines would have the commonest width, split at any of those marks."""
    counts = [sum(map(re.sub(r'"[^"]*"', "", line).count, marks)) for line in lines]
    return max((counts.count(count) for count in counts if count), default=0)


def _has_full_width_commas(lines: list[str]) -> bool:
    """Counting them too gives more lines of one width than plain commas alone."""
    least = max(_n_alike(lines, ","), 0.8 * len(lines) - 1, len(lines) / 2)
    return _n_alike(lines, ",，") > least


def _has_tabs_among_spaces(lines: list[str]) -> bool:
    """Any gap gives lines of one width, where tabs do not, or leave several values in a cell."""
    if not _are_aligned([_words(line) for line in lines]):
        return False
    rows = [line.strip().split("\t") for line in lines]
    cells = [cell.strip() for cell in rows[-1]]
    n_values = are_values(pa.array(_words(lines[-1]))).sum()
    is_crowded = any(
        are_values(pa.array(_words(cell), pa.string())).sum() > 1
        for cell, is_value in zip(cells, are_values(pa.array(cells)), strict=True)
        if not is_value
    )
    return bool(n_values) and (is_crowded or not _are_aligned(rows))


def _is_one_column(lines: list[str]) -> bool:
    """One name over whole lines such as `750,5` or `2020-01-01 10:00`."""
    if len(lines) < 2 or "," in lines[0] or re.search(r"^\d+ \d", lines[1]):
        return False
    return bool(are_values(pa.array(lines[1:])).all())
