"""The transport of live training, as pure functions of the settings: a scene's actions and its work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import parse_qsl, urlencode

from fm_lab.live_training.pins import Pin
from fm_lab.live_training.playback import Playback, SelectedRun
from fm_lab.live_training.settings import END, MAX_PINS, MAX_SEGMENTS, MAX_STEP, LiveSettings
from fm_lab.live_training.source import RunSource
from fm_lab.ui.scene.definition import SectionBuilder, Work
from fm_lab.ui.scene.query import Changes, Settings, parse_query, serialize_changes
from fm_lab.ui.scene.settings import Setting
lazy from fm_lab.live_training import controls, sections


@dataclass(frozen=True)
class Player:
    """Live training for one page.

    Attributes
    ----------
    find_source
        Returns the data that the settings select, or None if it is not available yet.
    find_source_work
        Returns the work that makes it available.
    data_settings
        The page's settings that select the data, each with the other changes that its control makes.
    pausing_settings
        The page's settings whose controls stop playback, because they hide the player or replace its task.
    get_next_run_changes
        Called when playback ends. It may return the changes that select another run, which then plays.
    """

    live: LiveSettings
    find_source: Callable[[Settings], RunSource | None]
    find_source_work: Callable[[Settings], Work | None] = lambda settings: None
    data_settings: Mapping[Setting[Any], Changes] = field(default_factory=dict)
    get_next_run_changes: Callable[[Settings], Changes | None] = lambda settings: None
    pausing_settings: tuple[Setting[Any], ...] = ()

    @property
    def sections(self) -> dict[str, SectionBuilder]:
        return {
            "run-timeline": partial(sections.build_timeline, self),
            "run-picture": partial(sections.build_picture, self),
            "run-controls": partial(controls.build_controls, self),
            "run-curves": partial(sections.build_curves, self),
        }

    @property
    def actions(self) -> dict[str, Callable[[Settings], Changes]]:
        live = self.live
        return {
            "play": self._start_playback,
            "pause": lambda settings: {live.is_playing: False},
            "advance": self._advance_playback,
            "step": self._make_one_step,
            "reset": lambda settings: {live.is_playing: False, live.position: 0, live.history: ()},
            "pin": self._pin_run,
        }

    def find_run(self, settings: Settings) -> SelectedRun | None:
        source = self.find_source(settings)
        return SelectedRun(settings, self.live, source) if source else None

    def find_playback(self, settings: Settings) -> Playback | None:
        run = self.find_run(settings)
        if run is None or run.recording is None:
            return None
        return Playback(run.recording, settings[self.live.position], run.is_eager(run.recording))

    def list_pins(self, settings: Settings) -> list[Pin]:
        """Return the pins whose source is available."""
        return [
            Pin(run, pinned[self.live.position])
            for pinned in self._parse_pins(settings)
            if (run := self.find_run(pinned))
        ]

    def find_work(self, settings: Settings) -> Work | None:
        """Return the next unit of work for the displayed run, or else for a pinned one."""
        if (run := self.find_run(settings)) is None:
            return self.find_source_work(settings)
        playback = self.find_playback(settings)
        if work := playback.find_work() if playback else run.find_work_until(0):
            return work
        source_work = map(self.find_source_work, self._parse_pins(settings))
        return next(
            filter(None, [*source_work, *(pin.find_work() for pin in self.list_pins(settings))]), None
        )

    def get_side_effects(self, settings: Settings, playback: Playback | None) -> dict[Setting[Any], Changes]:
        """Return, for each setting, the changes that accompany an input on its control.

        They are rendered with each frame, so a change of η, β or the batch size applies from the frame that
        the user sees. A run that has ended is retrained from its start instead.
        """
        live = self.live
        restart: Changes = {
            live.history: (),
            live.position: 0 if settings[live.is_playing] else live.position.default,
        }
        has_ended = settings[live.position] == END or (playback is not None and playback.has_ended)
        continuation: Changes = restart if has_ended else {}
        if playback and not has_ended:
            history = playback.recording.spec.get_history_until(playback.frame.step)
            # Past the limit, the change replaces the previous one.
            continuation = {live.history: history[:MAX_SEGMENTS], live.position: playback.frame.step}
        return {
            **dict.fromkeys((live.k, live.init_scale, live.seed), restart),
            **dict.fromkeys((live.learning_rate, live.beta, live.batch_size), continuation),
            **{setting: {**restart, **changes} for setting, changes in self.data_settings.items()},
            live.solver: {**restart, live.learning_rate: live.learning_rate.default},  # its scale differs
            live.epochs: restart if has_ended else {},
            **{setting: {live.is_playing: False} for setting in (live.position, *self.pausing_settings)},
        }

    def _parse_pins(self, settings: Settings) -> list[Settings]:
        token = self.live.task_token
        return [
            parse_query(settings.page, dict(parse_qsl(pin)))[0].apply_changes({token: settings[token]})
            for pin in settings[self.live.pins]
        ]

    def _start_playback(self, settings: Settings) -> Changes:
        live, playback = self.live, self.find_playback(settings)
        has_ended = settings[live.position] == END or (playback and playback.has_ended)
        return {live.is_playing: True, live.position: 0 if has_ended else settings[live.position]}

    def _advance_playback(self, settings: Settings) -> Changes:
        live, playback = self.live, self.find_playback(settings)
        changes: Changes = {live.frame_skip: live.frame_skip.default}
        if playback is None and (run := self.find_run(settings)) and run.is_rejected:
            return {**changes, live.is_playing: False}
        if not (settings[live.is_playing] and playback):
            return changes
        if not playback.has_ended:
            return {**changes, live.position: playback.get_next_position(settings[live.frame_skip])}
        if next_run := self.get_next_run_changes(settings):
            return {**changes, **self._pin_run(settings), **next_run, live.history: (), live.position: 0}
        return {**changes, live.is_playing: False, live.position: END}

    def _make_one_step(self, settings: Settings) -> Changes:
        """From the end of a run, this goes to its first step."""
        live, playback = self.live, self.find_playback(settings)
        step = settings[live.position]
        if playback:
            step = 0 if playback.has_ended else playback.step
        return {live.is_playing: False, live.position: min(max(step, 0) + 1, MAX_STEP)}

    def _pin_run(self, settings: Settings) -> Changes:
        """Pin the whole run if it has been recorded, and otherwise the part up to the displayed frame."""
        live, playback = self.live, self.find_playback(settings)
        if playback is None:
            return {}
        run_settings = *self.data_settings, *live.config_settings, live.history
        changes = serialize_changes({setting: settings[setting] for setting in run_settings})
        position = END if playback.recording.progress.is_complete else playback.frame.step
        query = {code: text for code, text in changes.items() if text is not None}
        other_pins = [
            pin
            for pin, pinned in zip(settings[live.pins], self._parse_pins(settings), strict=True)
            if (run := self.find_run(pinned)) is None or run.spec != playback.recording.spec
        ]
        return {live.pins: (*other_pins, urlencode({**query, live.position.code: position}))[-MAX_PINS:]}
