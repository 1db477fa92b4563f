"""The data page's state transitions: widget callbacks, and the updates that precede rendering."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

from fm_lab.features.data import builtin_tables, uploads
from fm_lab.features.data.experiment import TableExperiment
from fm_lab.features.data.scene import PLAYER
from fm_lab.features.data.settings import COLUMN_KINDS, LIVE, STEP, TABLE, get_step
from fm_lab.features.data.state import (
    DataPageState,
    DatasetSession,
    DataSource,
    PageNotices,
    PredictionState,
    TableUploadState,
)
from fm_lab.features.data.uploads import UPLOAD_ERRORS, UploadedFile, UploadOptions, strip_traceback
from fm_lab.features.data.views.widgets import run_with_spinner
from fm_lab.live_training.session_task import SessionTask, get_finished_run
from fm_lab.runtime.job_queue import BackgroundJob
from fm_lab.tables import KINDS
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.sessions import get_session_id, is_session_connected, register_evictable_session

MAX_UNQUEUED_NON_ZEROS = 1_000_000  # above this, evaluating a run waits for the job slot
INITIAL_WAIT_SECONDS = 1.0  # a job that ends within this time never shows a progress notice


def update_state(state: DataPageState) -> Settings:
    """Bring `state` up to date as far as the current step needs, and return the settings to render."""
    while state.list_edits:
        state.changes.add_changes(state.list_edits.pop(0)(state.changes.resolve_settings()))
    _activate_dataset(state)
    settings = state.changes.resolve_settings()
    step = get_step(settings)
    if session := state.active_session:
        session.saved_config = {setting: settings.values.get(setting, setting.default) for setting in LIVE}
    if session and step != "x":
        _start_default_training(session)
        if session.experiment.has_default_model:
            session.default_model = session.experiment.get_default_model()
            if step == "train" and session.task is None:
                register_evictable_session(state)
                experiment, solver = session.experiment, session.default_model.solver
                session.task = SessionTask(experiment.task, solver, experiment.get_default_config)
            _evaluate_finished_run(settings, state, session)
    if step == "away":
        _load_pending_model(state)
        _update_predictions(state)
    return settings


def finish_run(state: DataPageState) -> None:
    """Send the script's changes to the address. The notices remain for the rerun that this causes."""
    state.changes.send_changes()
    if not state.changes:
        state.notices = PageNotices()


# The table


def submit_table_file(state: DataPageState, file: UploadedFile) -> None:
    accepted = state.upload.accepted
    if accepted and (accepted.options.file.name, accepted.options.file.data) == (file.name, file.data):
        file = accepted.options.file  # so that its sessions are kept
    state.upload.pending = UploadOptions(file)
    state.changes.add_changes({STEP: "x"})


def edit_upload_options(state: DataPageState, **changes: Any) -> None:
    if options := state.upload.requested_options:
        state.upload.pending = replace(options, **changes)


def set_upload_read_option(state: DataPageState, name: str, value: object) -> None:
    if options := state.upload.requested_options:
        state.upload.pending = options.replace_read_option(name, value)


def delete_uploaded_table(state: DataPageState) -> None:
    """Drop the uploaded table, and every model and prediction derived from it."""
    state.upload = TableUploadState()
    state.retain_sessions([session for session in state.sessions if isinstance(session.source, str)])
    if not (state.prediction.saved_model and state.prediction.prefers_saved_model):
        state.prediction.latest_request = state.prediction.result = None


def _replace_kind_entry(table_name: str, column: str, kind: str, settings: Settings) -> Changes:
    entries = [entry for entry in settings[COLUMN_KINDS] if entry.rpartition("-")[0] != column]
    if kind != builtin_tables.get_experiment(table_name).problem.kinds[column]:
        entries.append(f"{column}-{kind}")
    return {COLUMN_KINDS: tuple(entries)}


def set_column_kind(state: DataPageState, source: DataSource, column: str, kind: str) -> None:
    if isinstance(source, str):
        state.list_edits.append(partial(_replace_kind_entry, source, column, kind))
    elif (accepted := state.upload.accepted) and accepted.experiment:
        options = state.upload.pending or accepted.options
        kinds = {**options.kinds, column: kind}
        if kind == accepted.experiment.problem.inferred_kinds[column].kind:
            del kinds[column]
        state.upload.pending = replace(options, kinds=kinds)


def _activate_dataset(state: DataPageState) -> None:
    """Select the session for the TABLE setting. Each session keeps its own training settings."""
    table_name = state.changes.resolve_settings()[TABLE]
    source: DataSource = table_name
    session = None
    if table_name != "own":
        session = state.open_session(_get_builtin_experiment(state, table_name), source)
    else:
        _load_pending_upload(state)
        if (accepted := state.upload.accepted) and accepted.experiment:
            source = accepted.options.file
            session = state.open_session(accepted.experiment, source)
            session.upload = accepted
    if session is not state.active_session:
        if state.active_session:
            _save_playback_position(state.changes.resolve_settings(), state.active_session)
        if session and session.saved_config:
            state.changes.add_changes(session.saved_config)
        elif state.active_source not in (None, source):
            state.changes.add_changes(LIVE.get_reset_changes())
    state.active_session, state.active_source = session, source


def _save_playback_position(settings: Settings, session: DatasetSession) -> None:
    """Playback changes the address without reruns, so the position of the last rerun may be stale."""
    saved = session.saved_config
    if saved and all(settings[setting] == saved[setting] for setting in LIVE.config_settings):
        session.saved_config = {**saved, LIVE.position: settings[LIVE.position]}


def _load_pending_upload(state: DataPageState) -> None:
    upload = state.upload
    if upload.pending is None:
        return
    previous_results = filter(None, [upload.latest, *(session.upload for session in state.sessions)])
    with run_with_spinner("reading"):
        upload.latest, upload.pending = uploads.load_upload(upload.pending, list(previous_results)), None
        if upload.latest.experiment:
            if not upload.accepted or upload.has_different_files:  # a new file supersedes the saved model
                state.prediction.prefers_saved_model = False
            upload.accepted = upload.latest


def _get_builtin_experiment(state: DataPageState, name: str) -> TableExperiment:
    """Apply the COLUMN_KINDS setting, removing its latest entries for as long as they are rejected."""
    default = builtin_tables.get_experiment(name)
    entries = state.changes.resolve_settings()[COLUMN_KINDS]
    parts = (entry.rpartition("-") for entry in entries)
    kinds = {column: kind for column, _, kind in parts if column in default.problem.kinds and kind in KINDS}
    while kinds:
        register_evictable_session(state)
        try:
            return builtin_tables.get_experiment(name, kinds, partial(run_with_spinner, "reading"))
        except UPLOAD_ERRORS as error:
            state.notices.errors["kinds"] = strip_traceback(error)
            rejected_entry = "-".join(kinds.popitem())
            entries = tuple(entry for entry in entries if entry != rejected_entry)
            state.changes.add_changes({COLUMN_KINDS: entries})
    return default


# Training


def _start_default_training(session: DatasetSession) -> None:
    """Train the default model in a background job, unless it exists or the user has cancelled it."""
    experiment, job = session.experiment, session.training_job
    if experiment.has_default_model or session.is_training_cancelled:
        return
    if isinstance(session.source, str) and experiment is builtin_tables.get_experiment(session.source):
        experiment.get_default_model()  # under a second, once for all sessions
    elif job is None or job.is_cancelled:
        keep_alive = partial(is_session_connected, get_session_id())
        session.training_job = BackgroundJob(experiment.get_default_model, keep_alive=keep_alive)
        session.training_job.wait_until_done(INITIAL_WAIT_SECONDS)


def restore_default_model(state: DataPageState, session: DatasetSession) -> None:
    """Discard the user's model, and rewind its run so that playing it to the end evaluates it again."""
    session.user_model = session.evaluated_run = None
    state.changes.add_changes({LIVE.position: 0})


def _evaluate_finished_run(settings: Settings, state: DataPageState, session: DatasetSession) -> None:
    """Make the model of a run that has just finished the active one, unless the run diverged."""
    run = session.task and get_finished_run(PLAYER, session.task, settings)
    if run and run is not session.evaluated_run and not run.divergence:
        is_large = session.experiment.non_zero_count > MAX_UNQUEUED_NON_ZEROS
        with run_with_spinner("training") if is_large else nullcontext():
            session.user_model, session.evaluated_run = session.experiment.evaluate_run(run), run
            session.evaluation_count += 1
            state.prediction.prefers_saved_model = False


# Prediction with a saved model


def submit_model_file(state: DataPageState, file: UploadedFile, libfm_task: str | None = None) -> None:
    state.prediction.pending_model = file, libfm_task


def open_rejected_file_as_model(state: DataPageState) -> None:
    """Move a saved model that was uploaded as a table to step 5."""
    if state.upload.latest and state.upload.latest.error:
        submit_model_file(state, state.upload.latest.options.file)
        state.upload.revert_to_accepted()
        state.changes.add_changes({STEP: "away"})


def select_prediction_model(state: DataPageState, use_saved_model: bool) -> None:
    state.prediction.prefers_saved_model = use_saved_model


def close_saved_model(state: DataPageState) -> None:
    state.prediction = PredictionState()


def submit_rows_file(state: DataPageState, file: UploadedFile) -> None:
    state.prediction.rows = UploadOptions(file)


def set_rows_read_option(state: DataPageState, name: str, value: object) -> None:
    if rows := state.prediction.rows:
        state.prediction.rows = rows.replace_read_option(name, value)


def _load_pending_model(state: DataPageState) -> None:
    prediction = state.prediction
    if prediction.pending_model is None:
        return
    with run_with_spinner("reading"):
        try:
            prediction.saved_model = uploads.load_saved_model(*prediction.pending_model)
            prediction.prefers_saved_model = True
        except UPLOAD_ERRORS as error:
            state.notices.errors["model"] = strip_traceback(error)
        prediction.pending_model = None


def _update_predictions(state: DataPageState) -> None:
    prediction, model = state.prediction, state.prediction_model
    if prediction.rows is None or model is None or prediction.latest_request == (prediction.rows, model):
        return
    with run_with_spinner("predicting"):
        try:
            prediction.result, prediction.error = uploads.predict_file(prediction.rows, model), None
        except UPLOAD_ERRORS as error:
            prediction.error = strip_traceback(error)
        prediction.latest_request = prediction.rows, model
