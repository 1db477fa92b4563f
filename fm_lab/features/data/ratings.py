"""The new user's ratings in the RATINGS setting, and the actions that change them.

An entry is `MOVIE_ID-STARS`, where 0 stars means listed but not rated. The rated entries of the default are
examples. A user's own rating that equals an example has the suffix `u`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fm_lab.features.data.settings import RATINGS
from fm_lab.ui.scene.query import Changes, Settings

MAX_RATINGS, MAX_STARS = 20, 5

_ENTRY_PATTERN = re.compile(r"([0-9]{1,6})-([0-5])u?")


class Rating(NamedTuple):
    stars: int
    is_example: bool = False


def _parse_entries(entries: Iterable[str]) -> dict[str, Rating]:
    matches = filter(None, map(_ENTRY_PATTERN.fullmatch, entries))
    return {
        match[1]: Rating(int(match[2]), match[2] != "0" and match[0] in RATINGS.default) for match in matches
    }


def parse_ratings(settings: Settings) -> dict[str, Rating]:
    """Return the ratings by movie id, skipping malformed entries."""
    return _parse_entries(settings[RATINGS][:MAX_RATINGS])


def _serialize_ratings(ratings: dict[str, Rating]) -> Changes:
    entries = []
    for movie_id, (stars, is_example) in ratings.items():
        entry = f"{movie_id}-{stars}"
        entries.append(f"{entry}u" if stars and not is_example and entry in RATINGS.default else entry)
    return {RATINGS: tuple(entries[:MAX_RATINGS])}


def set_rating(settings: Settings, entry: str) -> Changes:
    """Add or replace a rating. A malformed `entry` changes nothing."""
    added = {movie_id: Rating(rating.stars) for movie_id, rating in _parse_entries([entry]).items()}
    return _serialize_ratings(parse_ratings(settings) | added)


def remove_movie(settings: Settings, movie_id: str) -> Changes:
    return _serialize_ratings(
        {key: rating for key, rating in parse_ratings(settings).items() if key != movie_id}
    )


def remove_examples(settings: Settings) -> Changes:
    return _serialize_ratings({key: r for key, r in parse_ratings(settings).items() if not r.is_example})
