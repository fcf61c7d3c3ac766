"""Statistics: pure functions from arrays and frames to typed results. No files, no Streamlit."""
