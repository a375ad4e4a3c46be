"""Everything that talks to Streamlit, apart from the entry script and the pages."""
