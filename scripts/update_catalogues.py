"""Add the source's new messages to each catalogue, untranslated, and drop those that are gone."""

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

from gbdt_core.wording.messages import ENGLISH, LANGUAGES, catalogue_file
from scripts.driver import ROOT

_METHODS = [("**.py", "python"), ("**/templates/**.html", "jinja2")]


def source_messages() -> Catalog:
    found = Catalog()
    for folder in ("gbdt_core", "pages"):
        for _file, _line, message, _comments, _context in extract_from_dir(ROOT / folder, _METHODS):
            found.add(message if isinstance(message, str) else message[:2])
    return found


def read_catalogue(code: str) -> Catalog:
    with catalogue_file(code).open("rb") as file:
        return pofile.read_po(file)


if __name__ == "__main__":
    for each in LANGUAGES.keys() - {ENGLISH}:
        catalogue = read_catalogue(each)
        catalogue.update(source_messages(), no_fuzzy_matching=True, update_creation_date=False)
        with catalogue_file(each).open("wb") as out:
            pofile.write_po(out, catalogue, width=0, ignore_obsolete=True)
