"""The minimal Streamlit app: it echoes a slider value."""

import streamlit as st

st.text(f"value {st.slider('value', 0, 100, 50)}")
