"""Scenes: pure functions from a page's settings to its HTML. Nothing in this package imports Streamlit."""
