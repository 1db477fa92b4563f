"""The page's data sets, and the caches through which sessions share their tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache

from fm_core.datasets import SHAPES, Dataset, plane, planted
from fm_lab.data.movielens import movielens
from fm_lab.live_training.task import TrainingTask
from fm_lab.runtime.cache import Cache

PLANTED_NAMES, MOVIELENS_NAMES = ("planted", "classes"), ("ratings", "liked")
DATASET_NAMES = (*PLANTED_NAMES, *SHAPES, *MOVIELENS_NAMES)
UNSCALED_FACTOR = 100.0  # multiplies the first feature
MAX_GENERATED_TASKS = 64

_movielens_tasks = Cache()  # at most six, so none is evicted
_generated_tasks = Cache(LRUCache(MAX_GENERATED_TASKS))


@dataclass(frozen=True)
class DatasetSource:
    """The call that loads a data set. The page executes it, and the downloaded script contains it."""

    loader: Callable[..., Dataset]
    arguments: tuple[tuple[str, Any], ...]  # keyword arguments, in hashable form

    def __getitem__(self, name: str) -> Any:
        return dict(self.arguments)[name]


def create_source(
    name: str,
    *,
    encoding: str,
    bin_count: int,
    row_count: int,
    noise: float,
    is_unscaled: bool,
    min_rating_count: int,
    seed: int,
) -> DatasetSource:
    """Return the source of the data set `name`, with only those arguments that affect it."""
    if name in MOVIELENS_NAMES:  # the split ignores `seed`, so that all sessions share one copy
        return DatasetSource(movielens, (("liked", name == "liked"), ("fewest", min_rating_count)))
    sampling = ("rows", row_count), ("noise", noise), ("seed", seed)
    if name in PLANTED_NAMES:
        stretch = UNSCALED_FACTOR if is_unscaled else 1.0
        return DatasetSource(planted, (("two_classes", name == "classes"), ("stretch", stretch), *sampling))
    return DatasetSource(
        plane, (("shape", name), ("bins", bin_count if encoding == "bins" else None), *sampling)
    )


def get_task(source: DatasetSource) -> TrainingTask:
    """Return the shared task of `source`."""
    is_movielens = source.loader is movielens
    cache = _movielens_tasks if is_movielens else _generated_tasks
    return cache.get_or_compute(
        source, lambda: TrainingTask(source.loader(**dict(source.arguments)), tunes_linear_beta=is_movielens)
    )
