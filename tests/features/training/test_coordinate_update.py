import numpy as np
import pytest
from scenes import get_figure, get_text, list_verdicts, open_scene

from fm_core import objective
from fm_core.datasets import planted
from fm_lab.features.training.coordinate_update import trace_als_update, trace_gibbs_update
from fm_lab.live_training.snapshot import copy_trainer

FEATURE = 5


@pytest.mark.parametrize("k", [0, 3])
@pytest.mark.parametrize("two_classes", [False, True])
def test_als_parabola_equals_or_bounds_the_whole_objective(k, two_classes):
    data = planted(rows=200, two_classes=two_classes)
    trainer = data.create_trainer(k=k, solver="als", beta=0.01, init_scale=0.5)
    update = trace_als_update(trainer, data, FEATURE)

    def compute_objective(theta):
        model = trainer.model
        (model.V[:, 0] if k else model.w)[FEATURE] = theta
        return objective(model, data.X, data.y, data.loss, 0.01)

    changes = np.array([compute_objective(t) for t in update.plot_thetas]) - compute_objective(update.theta)
    parabola = update.evaluate_parabola(update.plot_thetas)
    assert np.allclose(update.plot_objectives, changes, atol=1e-12)
    assert np.all(changes <= parabola + 1e-12)
    assert np.allclose(changes, parabola, atol=1e-12) == (not two_classes) == (not update.is_bound)
    assert compute_objective(update.minimum) < compute_objective(update.theta)


@pytest.mark.parametrize("two_classes", [False, True])
def test_gibbs_conditionals_are_calibrated_against_the_chain(two_classes):
    """At stationarity, (θ − θ*)√a is standard normal. A wrong unit or prior would change its variance."""
    data = planted(rows=100, two_classes=two_classes)
    scale = 1 if two_classes else 30
    trainer = type(data)(
        data.X, scale * data.y, data.X_validation, data.y_validation, data.loss
    ).create_trainer(k=2, solver="gibbs")
    offsets, draws = [], []
    for epoch in range(330):
        trainer.step()
        if epoch >= 30:
            update = trace_gibbs_update(copy_trainer(trainer).solver_state, FEATURE)
            offsets.append((update.theta - update.minimum) * update.curvature**0.5)
            draws.append((update.gibbs.draw - update.minimum) * update.curvature**0.5)
    assert np.std(offsets) == pytest.approx(1, abs=0.2)
    assert np.std(draws) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    ("query", "expected_trace"),
    [
        ({"solver": "als"}, "parabola"),
        ({"solver": "als", "k": 0}, "parabola"),
        ({"solver": "als", "data": "band"}, "upper bound"),
        ({"solver": "als", "init": 0, "beta": 0}, "minimum θ*"),
        ({"solver": "gibbs", "unscaled": 1}, "draw"),
        ({"solver": "gibbs", "data": "classes"}, "draw"),
        ({"solver": "gibbs", "data": "ratings", "epochs": 2}, "draw"),
    ],
)
@pytest.mark.parametrize("step", [0, 1])
def test_slow_motion_shows_a_checked_coordinate_update(query, expected_trace, step):
    scene = open_scene("training", open="slow", row=7, at=step, **{"epochs": 5} | query)
    assert list_verdicts(scene) == ["agree"], get_text(scene.select_one(".fm-check"))
    assert expected_trace in [trace["name"] for trace in get_figure(scene, "coordinate")["data"]]
