"""Fixtures of the data page's tests."""

import gc

import pytest
from data_page import TIMEOUT_SECONDS

from fm_lab.features.data import actions, builtin_tables
from fm_lab.runtime.memory_quota import MEMORY_QUOTA


@pytest.fixture(autouse=True)
def wait_for_background_jobs(monkeypatch):
    monkeypatch.setattr(actions, "INITIAL_WAIT_SECONDS", TIMEOUT_SECONDS)


@pytest.fixture
def titanic_model():
    return builtin_tables.get_experiment("titanic").get_default_model()


@pytest.fixture
def set_free_bytes(monkeypatch):
    def set_limit(free_bytes):
        gc.collect()
        used_bytes = MEMORY_QUOTA.limit_bytes - MEMORY_QUOTA.free_bytes
        monkeypatch.setattr(MEMORY_QUOTA, "limit_bytes", used_bytes + free_bytes)

    return set_limit
