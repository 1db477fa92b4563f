"""MovieLens and the Titanic as experiments, which all sessions share."""

from collections.abc import Mapping
from contextlib import nullcontext
from weakref import WeakValueDictionary

import pandas as pd

from fm_lab.data import load_movies, load_ratings, load_titanic
from fm_lab.features.data.experiment import TableExperiment, allocate_experiment
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import JobContext
from fm_lab.tables import Table, as_table, prepare

USER_COLUMN, MOVIE_COLUMN, MOVIE_ATTRIBUTES = "userId", "movieId", ("genres", "year")
TARGET_COLUMNS = {"films": "rating", "titanic": "survived"}
MOVIELENS_GIBBS_EPOCHS = 50  # Gibbs sampling needs no search for β, so the server starts quickly

_permanent_cache = Cache()
_variant_cache = Cache(WeakValueDictionary())  # an entry lasts while a session references it


def get_table(name: str) -> Table:
    """Return the table "films" or "titanic"."""

    def load_table() -> Table:
        if name == "titanic":
            return as_table(load_titanic(), "Titanic")
        frame = load_ratings().join(load_movies()[list(MOVIE_ATTRIBUTES)], on=MOVIE_COLUMN)
        columns = [USER_COLUMN, MOVIE_COLUMN, *MOVIE_ATTRIBUTES, TARGET_COLUMNS[name]]
        return as_table(frame[columns], "MovieLens")

    return _permanent_cache.get_or_compute(("table", name), load_table)


def get_experiment(
    name: str, kinds: Mapping[str, str] | None = None, job_context: JobContext = nullcontext
) -> TableExperiment:
    """Return the experiment on a built-in table, with `kinds` overriding the guessed column kinds.

    Without `kinds`, it needs neither the job slot nor the memory quota, so it is available on a busy server.
    With `kinds`, raises BadInput or MemoryQuotaExceededError.
    """
    if not kinds:
        return _permanent_cache.get_or_compute(name, lambda: _create_experiment(name, {}))
    return _variant_cache.get_or_compute(
        (name, *sorted(kinds.items())),
        lambda: allocate_experiment(get_table(name), lambda: _create_experiment(name, kinds)),
        job_context,
    )


def _create_experiment(name: str, kinds: Mapping[str, str]) -> TableExperiment:
    problem = prepare(get_table(name), TARGET_COLUMNS[name], kinds=kinds)
    if name == "titanic":
        return TableExperiment(LabeledProblem(problem))
    titles = {
        MOVIE_COLUMN: _permanent_cache.get_or_compute("titles", _format_movie_titles),
        # A genre is displayed as "War" rather than "genres=War".
        "genres": {label: label for label in problem.encoding.labels if label[:1].isalpha()},
    }
    labeled = LabeledProblem(problem, titles, {MOVIE_COLUMN: MOVIE_ATTRIBUTES})
    return TableExperiment(labeled, solver="gibbs", epochs=MOVIELENS_GIBBS_EPOCHS)


def _format_movie_titles() -> dict[str, str]:
    """Return a unique "title (year)" for each movie id."""
    movies = load_movies().dropna(subset="title")
    ids = pd.Series(movies.index.astype("str"), movies.index)
    titles = movies["title"].str.replace(r" \(.*\)$", "", regex=True)  # the original-language title
    titles = titles.str.replace(r"^(.*), (The|An?)$", r"\2 \1", regex=True)
    titles += (" (" + movies["year"].astype("str") + ")").fillna("")
    return dict(zip(ids, titles.mask(titles.duplicated(), titles + " #" + ids), strict=True))
