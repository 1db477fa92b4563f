"""The data page's Streamlit components: one module for each step, and what the steps share."""
