"""The exercises, in order of difficulty. Their texts are in text/*/exercises.toml; see docs/exercises.md.

A key is part of links and saved progress: never rename or reuse one. Changing an exercise's values or
mistakes changes what each seed samples, so that the page no longer matches printed sheets.
"""

from functools import partial

from fm_core.derivations import (
    ALL_PAIRS_SUM,
    DIAGONAL_SUM,
    FAST_INTERACTION,
    LOSS_DERIVATIVES,
    LOSS_GRADIENTS,
    LOSSES,
    MODEL_TERMS,
    REWRITE,
    SCORE_DERIVATIVES,
    SCORE_GRADIENTS,
    SUM_OF_SQUARES,
    TRIPLES,
    UPDATE,
    S,
)
from fm_core.mistakes import (
    GRADIENT_MISTAKES,
    INTERACTION_MISTAKES,
    SIGMOID_TWICE,
    UNBOUND_INDEX_MISTAKES,
    build_gradient_formula,
)
from fm_lab.features.exercises.application_catalog import APPLICATIONS
from fm_lab.features.exercises.datasets import generate_rank_dataset, generate_scaled_dataset, get_true_rank
from fm_lab.features.exercises.exercise import Exercise
from fm_lab.features.exercises.formulas import (
    SQUARED_GRADIENT_FORMULAS,
    TRIPLE_FORMULAS,
    get_lines_before,
)
from fm_lab.features.exercises.kinds.by_hand import ByHand
from fm_lab.features.exercises.kinds.find_slip import FindSlip, InjectedMistake
from fm_lab.features.exercises.kinds.tune import Tune
from fm_lab.features.exercises.kinds.write import Write
from fm_lab.features.exercises.sampling import Pick

SMALL_INTEGERS = (-2, -1, 1, 2, 3)
X, W, V = Pick(SMALL_INTEGERS, (3,)), Pick(SMALL_INTEGERS, (3,)), Pick(SMALL_INTEGERS, (3, 2))
W0, INDEX, FACTOR = Pick((-3, -2, 2, 3)), Pick((0, 1, 2)), Pick((0, 1))

INTERACTION = MODEL_TERMS["pair"].text
DSCORE_DV = SCORE_DERIVATIVES["v"].text
GRADIENT = SQUARED_GRADIENT_FORMULAS["multiplier"]
MISTAKE_FORMULAS = {
    key: mistake.incorrect for key, mistake in (INTERACTION_MISTAKES | GRADIENT_MISTAKES).items()
}
FAST_INTERACTION_MISTAKES = ("plus_for_minus", "half_dropped", "x_unsquared", "sum_unsquared", "mean_over_f")
V_GRADIENT_MISTAKES = ("residual_sign", "own_term_kept", "x_once", "penalty_sign")
V_GRADIENT = f"g * {DSCORE_DV} + beta * v[i, f]"

MODEL: list[Exercise] = [
    ByHand(
        "score",
        given={"x": X, "w0": W0, "w": W, "v": V},
        steps={
            "linear": MODEL_TERMS["linear"],
            **{
                f"dot(v[{i}], v[{j}])": f"sum(v[{i}, f] * v[{j}, f] for f in range(k))"
                for i, j in ((0, 1), (0, 2), (1, 2))
            },
            "pair": INTERACTION,
            "score": "w0 + linear + pair",
        },
        mistakes={
            "diagonal_kept": {"pair": MISTAKE_FORMULAS["diagonal_kept"]},
            "pairs_twice": {"pair": f"2 * {INTERACTION}"},
            "x_forgotten": {"pair": INTERACTION.replace(" * x[i] * x[j]", "")},
            "bias_forgotten": {"score": "linear + pair"},
            "pair_forgotten": {"score": "w0 + linear"},
        },
    ),
    Write(
        "diagonal",
        left="D",
        names=("x", "v"),
        right=DIAGONAL_SUM,
        mistakes={
            "x_unsquared": DIAGONAL_SUM.text.replace("x[i] * x[i]", "x[i]"),
            "half_twice": f"1/2 * {DIAGONAL_SUM.text}",
            "minus_twice": f"-{DIAGONAL_SUM.text}",
            "whole_line": INTERACTION,
        },
    ),
    ByHand(
        "fast",
        given={"x": X, "v": V},
        steps={"s[f]": S, "q[f]": SUM_OF_SQUARES, "pair": "1/2 * sum(s[f]**2 - q[f] for f in range(k))"},
        mistakes={key: {"pair": MISTAKE_FORMULAS[key]} for key in FAST_INTERACTION_MISTAKES},
    ),
    FindSlip(
        "rewrite",
        lines=[line.formula.text for line in get_lines_before(REWRITE, "matrices")],
        given={"x": X, "v": V, "j": Pick((0,))},
        slips=[
            InjectedMistake(1, INTERACTION_MISTAKES["half_dropped"]),
            InjectedMistake(1, UNBOUND_INDEX_MISTAKES["stray_j"]),
            InjectedMistake(2, INTERACTION_MISTAKES["mean_over_f"]),
            InjectedMistake(3, INTERACTION_MISTAKES["x_unsquared"]),
            InjectedMistake(3, INTERACTION_MISTAKES["plus_for_minus"]),
            InjectedMistake(4, INTERACTION_MISTAKES["sum_unsquared"]),
        ],
    ),
    Write(
        "linear_time",
        left="P",
        names=("x", "v"),
        right=FAST_INTERACTION,
        mistakes={
            **{key: MISTAKE_FORMULAS[key] for key in FAST_INTERACTION_MISTAKES},
            "whole_grid": f"1/2 * {ALL_PAIRS_SUM.text}",
        },
        working=get_lines_before(REWRITE, "square"),
        linear=True,
    ),
    FindSlip(
        "numpy",
        lines=[
            "linear = w0 + w @ x",
            "square_of_sums = (x @ V)**2",
            "sum_of_squares = x**2 @ V**2",
            "score = linear + 1/2 * sum(square_of_sums - sum_of_squares)",
            "p = sigmoid(score)",
        ],
        given={"x": X, "w0": W0, "w": W, "v": V},
        slips=[
            InjectedMistake(1, INTERACTION_MISTAKES["sum_unsquared"], ("(x @ V)**2", "x @ V")),
            InjectedMistake(2, INTERACTION_MISTAKES["x_unsquared"], ("x**2", "x")),
            InjectedMistake(3, INTERACTION_MISTAKES["mean_over_f"]),
            InjectedMistake(4, SIGMOID_TWICE),
        ],
    ),
]

GRADIENTS: list[Exercise] = [
    ByHand(
        "loss",
        given={"y": Pick((-1, 1)), "score": Pick([tenths / 10 for tenths in range(-25, 26)])},
        steps={"margin": "y * score", "L": "log(1 + exp(-margin))"},
        mistakes={
            "margin_sign": {"L": "log(1 + exp(margin))"},
            "log_ten": {"L": "log(1 + exp(-margin)) / log(10)"},
            "log_forgotten": {"L": "1 + exp(-margin)"},
            "probability_for_score": {"margin": "y * sigmoid(score)"},
            "squared_loss": {"L": LOSSES["squared"]},
        },
    ),
    Write(
        "slope",
        left=r"\frac{\partial \hat y}{\partial v_{i,f}}",
        names=("x", "v", "s", "i", "f"),
        right=DSCORE_DV,
        mistakes={
            "own_term_kept": MISTAKE_FORMULAS["own_term_kept"],
            "x_once": MISTAKE_FORMULAS["x_once"],
            "outer_x_dropped": "s[f] - v[i, f] * x[i]",
            "two_kept": f"2 * {DSCORE_DV}",
        },
        working=get_lines_before(SCORE_GRADIENTS["v"], "tidy"),
    ),
    ByHand(
        "gradient",
        given={
            **{"x": X, "v": V, "y": Pick((1, 2, 3, 4, 5)), "score": Pick((1.5, 2.5, 3.5, 4.5))},
            **{"beta": Pick((0.2, 0.5)), "i": INDEX, "f": FACTOR},
        },
        steps={
            "g": LOSS_DERIVATIVES["squared"],
            "s[f]": S,
            "theta": "v[i, f]",
            "dscore": DSCORE_DV,
            "dloss": GRADIENT,
        },
        mistakes={
            "residual_sign": {"g": MISTAKE_FORMULAS["residual_sign"]},
            "own_term_kept": {"dscore": MISTAKE_FORMULAS["own_term_kept"]},
            "x_once": {"dscore": MISTAKE_FORMULAS["x_once"]},
            "penalty_sign": {"dloss": "g * dscore - beta * theta"},
            "penalty_forgotten": {"dloss": "g * dscore"},
        },
    ),
    Write(
        "squared_gradient",
        left=r"\frac{\partial L}{\partial v_{i,f}}",
        names=("x", "v", "s", "y", "score", "beta", "i", "f"),
        right=build_gradient_formula("squared", "v"),
        mistakes={
            **{key: build_gradient_formula("squared", "v", [key]) for key in V_GRADIENT_MISTAKES},
            "penalty_forgotten": f"(score - y) * {DSCORE_DV}",
            "beta_alone": f"(score - y) * {DSCORE_DV} + beta",
        },
        working=get_lines_before(LOSS_GRADIENTS["squared"], "multiplier"),
    ),
    FindSlip(
        "backward",
        lines=[
            "s = x @ v",
            f"g = {LOSS_DERIVATIVES['logistic'].text}",
            "grad_w0 = g + beta * w0",
            "grad_w = g * x + beta * w",
            f"grad_v = {V_GRADIENT}",
        ],
        given={
            **{"x": X, "w0": W0, "w": W, "v": V, "y": Pick((-1,)), "score": Pick((-1, 0.5, 1, 2))},
            **{"beta": Pick((0.2, 0.5)), "i": INDEX, "f": FACTOR},
        },
        slips=[
            InjectedMistake(1, GRADIENT_MISTAKES["label_dropped"]),
            InjectedMistake(2, GRADIENT_MISTAKES["beta_alone"]),
            InjectedMistake(3, GRADIENT_MISTAKES["penalty_sign"], ("+ beta", "- beta")),
            InjectedMistake(4, GRADIENT_MISTAKES["x_once"]),
        ],
    ),
    ByHand(
        "step",
        given={
            **{
                "x": Pick((-2, -1, 1, 2), (3,)),
                "w": W,
                "y": Pick((-1,)),
                "score": Pick((-1, -0.5, 0.5, 1, 2)),
            },
            **{"beta": Pick((0.2, 0.4)), "learning_rate": Pick((0.4, 0.5)), "i": INDEX},
        },
        steps={
            "g": LOSS_DERIVATIVES["logistic"],
            "theta": "w[i]",
            "dscore": SCORE_DERIVATIVES["w"],
            "dloss": GRADIENT,
            "updated": UPDATE,
        },
        mistakes={
            "label_dropped": {"g": MISTAKE_FORMULAS["label_dropped"]},
            "uphill": {"updated": "theta + learning_rate * dloss"},
            "rate_forgotten": {"updated": "theta - dloss"},
            "penalty_forgotten": {"dloss": "g * dscore"},
            "gradient_only": {"updated": "dloss"},
        },
    ),
    Write(
        "update",
        left=r"v_{i,f}^{\,\prime}",
        names=("x", "v", "s", "g", "beta", "learning_rate", "i", "f"),
        right=f"v[i, f] - learning_rate * ({V_GRADIENT})",
        mistakes={
            "uphill": f"v[i, f] + learning_rate * ({V_GRADIENT})",
            "bracket_forgotten": f"v[i, f] - learning_rate * {V_GRADIENT}",
            "penalty_forgotten": f"v[i, f] - learning_rate * g * {DSCORE_DV}",
            "own_term_kept": "v[i, f] - learning_rate * (g * x[i] * s[f] + beta * v[i, f])",
            "gradient_only": V_GRADIENT,
        },
    ),
]

TRAINER_OPTIONS = {"init_scale": 0.1, "rescale": False}
TRAINING: list[Exercise] = [
    Tune(
        "diverging",
        data=partial(generate_scaled_dataset, row_count=400, noise=0.3),
        knob="learning_rate",
        options=(0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3),
        start=3,
        fixed={**TRAINER_OPTIONS, "solver": "sgd", "k": 4, "beta": 0.001, "batch_size": 25},
        epochs=10,
        slack=1.25,
    ),
    Tune(
        "overfitting",
        data=partial(generate_scaled_dataset, row_count=200, noise=0.7),
        knob="beta",
        options=(0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1),
        start=0,
        fixed={**TRAINER_OPTIONS, "solver": "adam", "k": 8, "learning_rate": 0.1, "batch_size": 200},
        epochs=40,
        slack=1.06,
    ),
    Tune(
        "smallest_k",
        data=generate_rank_dataset,
        knob="k",
        options=(0, 1, 2, 3, 4, 5, 6, 7),
        start=0,
        fixed={**TRAINER_OPTIONS, "solver": "als", "beta": 0.003},
        epochs=12,
        slack=1.25,
        smallest=True,
        true_value=get_true_rank,
    ),
]

FURTHER: list[Exercise] = [
    Write(
        "triples",
        left="T",
        names=("x", "v", "s"),
        right=TRIPLE_FORMULAS["power_sums"],
        mistakes={
            "orders_counted": f"6 * {TRIPLE_FORMULAS['power_sums'].text}",
            "cubes_only": f"1/6 * sum(s[f]**3 - {SUM_OF_SQUARES.text.replace('**2', '**3')} "
            "for f in range(k))",
            "cubes_not_restored": f"1/6 * sum(s[f]**3 - 3 * s[f] * {SUM_OF_SQUARES.text} for f in range(k))",
        },
        working=get_lines_before(TRIPLES, "power_sums"),
        linear=True,
        optional=True,
    ),
]

TOPICS = {
    "model": MODEL,
    "gradients": GRADIENTS,
    "training": TRAINING,
    "further": FURTHER,
    "applications": APPLICATIONS,
}
EXERCISES = {exercise.key: exercise for topic in TOPICS.values() for exercise in topic}
