"""The built-in tables. Each is loaded once and shared by all sessions, so it must not be mutated.

README.md in this directory gives their sources and licenses.
"""

from functools import cache
from pathlib import Path

import pandas as pd

DATA_DIRECTORY = Path(__file__).parent


@cache
def load_ratings() -> pd.DataFrame:
    """Return the 100,004 MovieLens ratings: userId, movieId, rating."""
    return pd.read_csv(DATA_DIRECTORY / "ratings.csv.xz")


@cache
def load_movies() -> pd.DataFrame:
    """Return the rated movies, indexed by movieId: title, year, genres. A few lack a title and a year."""
    return pd.read_csv(DATA_DIRECTORY / "films.csv.xz", index_col="movieId", dtype={"year": "Int64"})


@cache
def load_titanic() -> pd.DataFrame:
    """Return the Titanic's 1,309 passengers: survived, sex, age, passengerClass."""
    return pd.read_csv(DATA_DIRECTORY / "titanic.csv")
