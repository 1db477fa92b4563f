from unittest.mock import Mock

import pytest

from fm_lab.features.data import uploads
from fm_lab.features.data.state import MAX_SESSIONS_PER_SOURCE, DataPageState
from fm_lab.features.data.uploads import UploadedFile, UploadOptions, load_upload, receive_file
from fm_lab.runtime.memory_quota import MemoryQuotaExceededError

TABLE_FILE = UploadedFile("table.csv", b"a,y\n" + b"".join(b"v%d,%d\n" % (i % 3, i) for i in range(50)))


def test_files_share_the_quota_and_release_it(set_free_bytes):
    set_free_bytes(1000)
    read_bytes = Mock(return_value=bytes(700))
    first = receive_file("a", 700, read_bytes)
    with pytest.raises(MemoryQuotaExceededError):
        receive_file("b", 700, read_bytes)
    assert read_bytes.call_count == 1
    del first
    assert receive_file("b", 700, read_bytes).name == "b"


def test_quota_is_checked_before_parsing(set_free_bytes, monkeypatch):
    monkeypatch.setattr(uploads, "read_table", read_table := Mock())
    set_free_bytes(len(TABLE_FILE.data))
    assert isinstance(load_upload(UploadOptions(TABLE_FILE)).error, MemoryQuotaExceededError)
    read_table.assert_not_called()


def test_quota_is_checked_before_encoding(set_free_bytes, monkeypatch):
    parsed = load_upload(UploadOptions(TABLE_FILE))
    monkeypatch.setattr(uploads, "prepare", prepare := Mock())
    set_free_bytes(len(TABLE_FILE.data))
    result = load_upload(UploadOptions(TABLE_FILE, kinds={"a": "set"}), [parsed])
    assert isinstance(result.error, MemoryQuotaExceededError)
    assert result.table is parsed.table
    prepare.assert_not_called()


def test_quota_is_checked_before_opening_a_model(set_free_bytes, monkeypatch):
    monkeypatch.setattr(uploads, "open_model", open_model := Mock())
    set_free_bytes(len(TABLE_FILE.data))
    with pytest.raises(MemoryQuotaExceededError):
        uploads.load_saved_model(TABLE_FILE)
    open_model.assert_not_called()


@pytest.mark.parametrize(
    ("choices", "is_reused"),
    [
        ({"target": "y"}, True),
        ({"kinds": {"a": "category"}}, True),
        ({"read_options": {"separator": ",", "header": True}}, True),
        ({"kinds": {"a": "set"}}, False),
    ],
)
def test_experiment_is_reused_if_the_choices_equal_what_was_detected(choices, is_reused):
    first = load_upload(UploadOptions(TABLE_FILE))
    second = load_upload(UploadOptions(TABLE_FILE, **choices), [first])
    assert second.experiment is not None
    assert (second.experiment is first.experiment) == is_reused


def test_only_recent_trained_encodings_of_the_current_file_are_kept():
    state = DataPageState()
    titanic = state.open_session(Mock(has_default_model=False), "titanic")
    trained = [state.open_session(Mock(has_default_model=True), TABLE_FILE) for _ in range(6)]
    untrained = state.open_session(Mock(has_default_model=False), TABLE_FILE)
    current = state.open_session(Mock(has_default_model=False), TABLE_FILE)
    assert state.sessions == [titanic, *trained[1 - MAX_SESSIONS_PER_SOURCE :], current]
    assert untrained.is_training_cancelled
    replacement = state.open_session(Mock(), UploadedFile("other.csv", b""))
    assert state.sessions == [titanic, replacement]
