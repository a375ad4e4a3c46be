"""Sentences for users. Each is one whole message with named fields, marked for gettext."""

import gettext
import io
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "zh": "中文"}
language = ContextVar("language", default=ENGLISH)  # Each visitor's thread has its own.


def catalogue_file(code: str) -> Path:
    return Path(__file__).with_name(f"{code}.po")


@cache
def _translations(code: str) -> gettext.NullTranslations:
    """Compiled here, so that a checkout needs no build step."""
    if code == ENGLISH:
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile  # English starts sooner without it.

    with catalogue_file(code).open("rb") as file:
        mofile.write_mo(compiled := io.BytesIO(), pofile.read_po(file))
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


def catalogue() -> gettext.NullTranslations:
    """The messages in the reader's language."""
    return _translations(language.get())


def in_language(code: str, action: Callable[[], Result]) -> Result:
    context = copy_context()
    context.run(language.set, code)
    return context.run(action)


def _(message: str, /, **fields: object) -> str:
    return catalogue().gettext(message).format(**fields)


def ngettext(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """The number is the field `count`."""
    return catalogue().ngettext(singular, plural, count).format(count=count, **fields)


def N_(message: str) -> str:
    """Marks a message that is defined at import. `_` translates it when it is shown."""
    return message


def sentences(*texts: str) -> str:
    """Empty ones are left out. A Chinese full stop brings its own space."""
    return " ".join(filter(None, texts)).replace("。 ", "。")


def shorten(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(value: object) -> str:
    return f"“{shorten(str(value))}”"


def listed(items: Sequence[str], most: int = 5, count: int = 0) -> str:
    """Join items for a sentence. `count` is how many there are, if these are only the first."""
    if (n_more := max(count, len(items)) - min(most, len(items))) > 0:
        return _("{items} and {count:,} more", items=_(", ").join(items[:most]), count=n_more)
    if len(items) < 2:
        return "".join(items)
    return _("{items} and {last}", items=_(", ").join(items[:-1]), last=items[-1])


def rows_counted(count: int) -> str:
    return ngettext("{count:,} row", "{count:,} rows", count)
