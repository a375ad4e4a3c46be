"""The entry script: `streamlit run streamlit_app.py`."""

from gbdt_core.ui import shell

shell.run(shell.navigation())
