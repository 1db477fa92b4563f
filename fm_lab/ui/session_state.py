"""Typed per-session state: each state class has one instance in each session."""

import streamlit as st


def get_state[T](state_class: type[T]) -> T:
    """Return this session's instance of `state_class`, constructing it without arguments on first use."""
    key = f"{state_class.__module__}.{state_class.__qualname__}"
    if key not in st.session_state:
        st.session_state[key] = state_class()
    state: T = st.session_state[key]
    return state
