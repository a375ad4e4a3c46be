"""Where the entry script, the pages and the example tables are."""

from pathlib import Path

PACKAGE_FOLDER = Path(__file__).parent
# A wheel carries them inside the package. A checkout has them beside it.
APP_FOLDER = PACKAGE_FOLDER / "app" if (PACKAGE_FOLDER / "app").is_dir() else PACKAGE_FOLDER.parent
