"""The job queue's slot, with a notice that shows the session's position while it waits."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fm_lab.runtime.job_queue import JOB_QUEUE
from fm_lab.ui.page import get_translator


def render_queue_position(placeholder: DeltaGenerator, jobs_ahead: int) -> None:
    """Update the notice. Like any Streamlit element, this raises if a rerun or a stop is pending."""
    if jobs_ahead:
        placeholder.info(
            get_translator("common")("waiting", ahead=jobs_ahead), icon=":material/hourglass_top:"
        )
    else:
        placeholder.empty()


@contextmanager
def acquire_job_slot() -> Iterator[None]:
    """Hold the slot. A rerun or a disconnect cancels the job while it waits, or at its next checkpoint."""
    with JOB_QUEUE.acquire_slot(partial(render_queue_position, st.empty())):
        yield
