"""One session's state on the data page. It is separate from the widgets, so it survives navigation."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from fm_lab.features.data.experiment import EvaluatedModel, TableExperiment
from fm_lab.features.data.uploads import (
    PredictionResult,
    SavedModel,
    UploadedFile,
    UploadError,
    UploadOptions,
    UploadResult,
)
from fm_lab.live_training.run import TrainingRun
from fm_lab.live_training.session_task import SessionTask
from fm_lab.runtime.job_queue import BackgroundJob
from fm_lab.tables import TableModel
from fm_lab.ui.pending_changes import PendingChanges
from fm_lab.ui.scene.query import Changes, Settings

MAX_SESSIONS_PER_SOURCE = 4

type DataSource = str | UploadedFile  # a value of the TABLE setting, or the uploaded file


@dataclass
class RowEdits:
    """The user's edits of a test row. They may name cells of an upload, so they are not in the URL."""

    test_index: int = 0
    cells: dict[str, str] = field(default_factory=dict)
    editable_columns: list[str] | None = None


@dataclass(eq=False)
class DatasetSession:
    """What the user has done with one experiment, that is, with one encoding of one table."""

    experiment: TableExperiment
    source: DataSource
    upload: UploadResult | None = None
    first_column_index: int = 0  # of the columns that step 1 displays
    row_edits: RowEdits = field(default_factory=RowEdits)
    saved_config: Changes | None = None  # its training settings, restored when it is reactivated
    default_model: EvaluatedModel | None = None  # set between reruns, so that it is constant during one
    training_job: BackgroundJob | None = None  # trains the default model
    is_training_cancelled: bool = False
    task: SessionTask | None = None  # for live training
    user_model: EvaluatedModel | None = None  # from the last finished run
    evaluated_run: TrainingRun | None = None
    evaluation_count: int = 0

    @property
    def active_model(self) -> EvaluatedModel | None:
        """The user's model, or else the default model, or None until that has been trained."""
        return self.user_model or self.default_model

    def cancel_training(self) -> None:
        self.is_training_cancelled = True
        if self.training_job:
            self.training_job.cancel()

    def restart_training(self) -> None:
        self.is_training_cancelled = False


@dataclass(eq=False)
class TableUploadState:
    pending: UploadOptions | None = None  # requested by a callback, and not yet loaded
    latest: UploadResult | None = None
    accepted: UploadResult | None = None  # the latest result without an error

    @property
    def requested_options(self) -> UploadOptions | None:
        """The options that an edit applies to. Several edits can arrive before the first one is loaded."""
        return self.pending or (self.latest.options if self.latest else None)

    @property
    def has_different_files(self) -> bool:
        """Whether `latest` is for another file than `accepted`, which is still in use."""
        return bool(
            self.latest and self.accepted and self.latest.options.file is not self.accepted.options.file
        )

    def revert_to_accepted(self) -> None:
        self.latest = self.accepted


@dataclass(eq=False)
class PredictionState:
    """The saved model and the rows of step 5. A rejected file leaves the previous model and result."""

    pending_model: tuple[UploadedFile, str | None] | None = None  # arguments of `load_saved_model`
    saved_model: SavedModel | None = None
    prefers_saved_model: bool = False  # until another model is trained or selected
    rows: UploadOptions | None = None
    latest_request: tuple[UploadOptions, TableModel] | None = None
    error: UploadError | None = None
    result: PredictionResult | None = None


@dataclass
class PageNotices:
    """Messages that are displayed for one rerun, and for any rerun that the script itself causes."""

    errors: dict[str, UploadError] = field(default_factory=dict)  # by uploader name, or "kinds"
    unmatched_query: str | None = None


@dataclass(eq=False)
class DataPageState:
    sessions: list[DatasetSession] = field(default_factory=list)  # the most recently used last
    active_session: DatasetSession | None = None
    active_source: DataSource | None = None  # None before the first rerun
    upload: TableUploadState = field(default_factory=TableUploadState)
    prediction: PredictionState = field(default_factory=PredictionState)
    notices: PageNotices = field(default_factory=PageNotices)
    changes: PendingChanges = field(default_factory=PendingChanges)
    # Edits of list settings. They are applied in the rerun, because a callback has the previous settings.
    list_edits: list[Callable[[Settings], Changes]] = field(default_factory=list)
    upload_counts: Counter[str] = field(default_factory=Counter)  # by uploader name

    @property
    def active_model(self) -> EvaluatedModel | None:
        return self.active_session.active_model if self.active_session else None

    @property
    def saved_model_in_use(self) -> SavedModel | None:
        """The saved model, if step 5 predicts with it rather than with `active_model`."""
        is_in_use = self.prediction.prefers_saved_model or self.active_model is None
        return self.prediction.saved_model if is_in_use else None

    @property
    def prediction_model(self) -> TableModel | None:
        """The model with which step 5 predicts."""
        if saved := self.saved_model_in_use:
            return None if saved.needs_task else saved.model
        return self.active_model.model if self.active_model else None

    def open_session(self, experiment: TableExperiment, source: DataSource) -> DatasetSession:
        """Return the session of `experiment`, creating it if necessary, and drop those that it supersedes.

        Other encodings of the same source are kept if they have been trained, up to MAX_SESSIONS_PER_SOURCE
        in all. The sessions of a previously uploaded file are dropped.
        """
        session = next((s for s in self.sessions if s.experiment is experiment), None)
        session = session or DatasetSession(experiment, source)
        others = [other for other in self.sessions if other is not session]
        trained = [other for other in others if other.source == source and other.experiment.has_default_model]
        unrelated = [
            other
            for other in others
            if other.source != source and (isinstance(source, str) or isinstance(other.source, str))
        ]
        self.retain_sessions([*unrelated, *trained[1 - MAX_SESSIONS_PER_SOURCE :], session])
        return session

    def retain_sessions(self, sessions: list[DatasetSession]) -> None:
        """Replace `self.sessions`, and cancel the training of those that are dropped."""
        for session in self.sessions:
            if session not in sessions:
                session.cancel_training()
        self.sessions = sessions
