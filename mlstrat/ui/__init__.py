"""The Streamlit app: navigation, shared widgets, browser components and their HTTP routes."""
