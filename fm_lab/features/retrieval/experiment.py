"""Trains an FM on implicit feedback, and evaluates and times its retrieval. All users share one result."""

import timeit
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fm_core import FM, LOGISTIC, Trainer
from fm_core.arrays import Matrix
from fm_lab.features.retrieval.feedback import ImplicitFeedback, load_feedback
from fm_lab.features.retrieval.metrics import RankingEvaluation, evaluate_ranking
from fm_lab.features.retrieval.scoring import (
    SCORING_RULES,
    compute_item_vectors,
    compute_user_vectors,
    score_items,
)
from fm_lab.features.retrieval.settings import CUTOFF
from fm_lab.runtime.job_queue import JOB_QUEUE
from fm_lab.training.loop import TrainingLoop
from fm_lab.ui.scene.background import BackgroundResults

LATENT_DIMENSION = 16
BETAS = (1e-5, 3e-5, 1e-4)
LINEAR_BETA = 1e-5
CANDIDATE_EPOCHS = (4, 8)
TIMING_REPEAT_COUNT = 30


class RetrievalModel(NamedTuple):
    fm: FM
    beta: float
    epochs: int


class ScoringTimes(NamedTuple):
    """The seconds to score every item for one user, and the largest difference of the two results."""

    product_seconds: float
    row_seconds: float
    max_difference: float


@dataclass(frozen=True, eq=False)
class RetrievalExperiment:
    feedback: ImplicitFeedback
    model: RetrievalModel
    evaluations: dict[str, RankingEvaluation]  # on the test positives: "popularity" and each rule's name
    times: ScoringTimes


def compute_vectors(fm: FM, feedback: ImplicitFeedback) -> tuple[Matrix, Matrix]:
    user_rows, item_rows = feedback.encode_sides()
    return compute_user_vectors(fm, user_rows), compute_item_vectors(fm, item_rows)


def train_candidates(feedback: ImplicitFeedback) -> Iterator[RetrievalModel]:
    X, y = feedback.sample_training_rows()
    for beta in BETAS:
        trainer = Trainer(
            X,
            y,
            LOGISTIC,
            LATENT_DIMENSION,
            "als",
            beta=beta,
            beta_linear=LINEAR_BETA,
            beta_bias=0.0,
            init_scale=0.1,
        )
        for epoch in TrainingLoop(trainer, max(CANDIDATE_EPOCHS)):
            JOB_QUEUE.run_checkpoint()
            if epoch in CANDIDATE_EPOCHS:
                yield RetrievalModel(trainer.model, beta, epoch)


def select_model(feedback: ImplicitFeedback) -> RetrievalModel:
    """Return the candidate with the highest validation NDCG. This never reads `feedback.test`."""

    def compute_validation_ndcg(model: RetrievalModel) -> float:
        scores = score_items(*compute_vectors(model.fm, feedback))
        evaluation = evaluate_ranking(scores, feedback.training, feedback.validation, CUTOFF.default)
        return float(evaluation.metrics["ndcg"][:, -1].mean())

    return max(train_candidates(feedback), key=compute_validation_ndcg)


def measure_scoring_times(fm: FM, feedback: ImplicitFeedback) -> ScoringTimes:
    """Time the first user's scores. The item matrix and the full rows are both built beforehand."""
    user_vectors, Z = compute_vectors(fm, feedback)
    q, items = user_vectors[0], np.arange(len(Z))
    X = feedback.encode_pairs(np.zeros_like(items), items)
    user_constant = fm.score(feedback.encode_sides()[0])[0]  # w₀ + b_U
    return ScoringTimes(
        min(timeit.repeat(lambda: Z @ q, number=1, repeat=TIMING_REPEAT_COUNT)),
        min(timeit.repeat(lambda: fm.score(X), number=1, repeat=TIMING_REPEAT_COUNT)),
        float(np.abs(user_constant + Z @ q - fm.score(X)).max()),
    )


def run_experiment() -> RetrievalExperiment:
    feedback = load_feedback()
    model = select_model(feedback)
    vectors = compute_vectors(model.fm, feedback)
    scores = {"popularity": feedback.training.sum(axis=0, keepdims=True, dtype=float)}
    scores |= {rule.name: score_items(*vectors, rule) for rule in SCORING_RULES}
    excluded = feedback.training | feedback.validation
    evaluations = {
        name: evaluate_ranking(values, excluded, feedback.test, CUTOFF.maximum)
        for name, values in scores.items()
    }
    return RetrievalExperiment(feedback, model, evaluations, measure_scoring_times(model.fm, feedback))


_RESULTS = BackgroundResults(max_count=1)


def request_experiment() -> RetrievalExperiment | None:
    """Return None until the background job has finished."""
    return _RESULTS.request("movielens", run_experiment)
