"""Sentences for users. Each is one whole message with named fields, marked for gettext."""

import gettext
from collections.abc import Sequence

_ENGLISH = gettext.NullTranslations()


def catalogue() -> gettext.NullTranslations:
    """The messages in the reader's language."""
    return _ENGLISH


def _(message: str, /, **fields: object) -> str:
    return catalogue().gettext(message).format(**fields)


def ngettext(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """The number is the field `count`."""
    return catalogue().ngettext(singular, plural, count).format(count=count, **fields)


def N_(message: str) -> str:
    """Marks a message that is defined at import. `_` translates it when it is shown."""
    return message


def sentences(*texts: str) -> str:
    """Empty ones are left out."""
    return " ".join(filter(None, texts))


def shorten(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(value: object) -> str:
    return f"“{shorten(str(value))}”"


def listed(items: Sequence[str], most: int = 5, count: int = 0) -> str:
    """Join items for a sentence. `count` is how many there are, if these are only the first."""
    if (n_more := max(count, len(items)) - min(most, len(items))) > 0:
        return _("{items} and {count:,} more", items=", ".join(items[:most]), count=n_more)
    if len(items) < 2:
        return "".join(items)
    return _("{items} and {last}", items=", ".join(items[:-1]), last=items[-1])


def rows_counted(count: int) -> str:
    return ngettext("{count:,} row", "{count:,} rows", count)
