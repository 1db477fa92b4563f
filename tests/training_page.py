"""Drives a player's scene with the requests that player.js sends."""

import json

from apps import set_parameters
from scenes import finish_work, open_scene, parse_settings, prepare_settings, run_action

from fm_lab.features.training.player import PLAYER


def get_playback(**query):
    return PLAYER.find_playback(prepare_settings("training", **query))


def run_actions(query, *actions):
    """Return the query parameters after each action in turn."""
    for action in actions:
        query = run_action("training", action, **query)
    return query


def _apply_changes(query, changes):
    merged = {code: text for code, text in (query | changes).items() if text is not None}
    return parse_settings("training", **merged).to_query()


def change_control(query, code, value):
    """Return the query parameters after an input on the control for `code`, with its side effects."""
    side_effects = json.loads(open_scene("training", **query).select_one(".fm-timeline")["data-side-effects"])
    return _apply_changes(query, side_effects[code] | {code: value})


def click_button(query, label):
    """Return the query parameters after a click on the button with fixed changes whose text is `label`."""
    button = open_scene("training", **query).find("button", string=label)
    return _apply_changes(query, json.loads(button["data-set"]))


def play_to_end(query):
    """Advance until playback stops. Return the final query, and each run that reached its end."""
    finished_runs = []
    while "_play" in query:
        if (playback := get_playback(**query)).has_ended:
            finished_runs.append(playback.recording.finished_run)
        query = run_actions(query | {"_skip": 10}, "advance")
    return query, finished_runs


def play_session_run(app, player, session_task):
    """Train the run that the address of /data selects, and rerun the page as the end of playback does."""
    query = {
        **app.query_params,
        player.live.position.code: -1,
        player.live.task_token.code: session_task.token,
    }
    finish_work(
        parse_settings(
            "data", **{code: value[0] if isinstance(value, list) else value for code, value in query.items()}
        )
    )
    return set_parameters(app, at=-1)
