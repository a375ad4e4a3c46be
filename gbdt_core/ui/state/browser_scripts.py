"""Puts ui/scripts/ on the page. Each mount calls `render` in main.js with its data."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly
import streamlit as st

from gbdt_core.ui.streamlit_workarounds import serve_folder

_FOLDER = Path(__file__).parent.parent / "scripts"
_PLOTLY_FOLDER = Path(plotly.__file__).parent / "package_data"
# In the address, so that no browser mixes one release's scripts with another's.
_STAMP = zlib.crc32(b"".join(path.read_bytes() for path in sorted(_FOLDER.glob("*.js"))))
_LOADER = """
const main = import(new URL("{folder}/main.js", document.baseURI));
export default (component) => {{
  const cleanUp = main.then(({{ render }}) => render(component));
  return () => cleanUp.then((run) => run?.());
}};
"""


@st.cache_resource(scope="session", show_spinner=False)
def _component() -> tuple[Callable[..., Any], str]:
    loader = _LOADER.format(folder=serve_folder(f"scripts_{_STAMP:x}", _FOLDER))
    library = serve_folder(f"plotly_{plotly.__version__}", _PLOTLY_FOLDER)
    component = st.components.v2.component("gbdt_live", js=loader, isolate_styles=False)
    return component, f"{library}/plotly.min.js"


def mount(key: str, data: dict[str, Any], **options: Any) -> None:
    component, plotly_address = _component()
    component(key=key, data={**data, "plotly": plotly_address}, **options)
