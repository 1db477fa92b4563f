import re

import numpy as np
import pytest
from apps import get_page_text, open_page
from scenes import get_figure, get_text, list_verdicts, open_scene, run_action

from fm_core.mistakes import list_gradient_mistakes
from fm_lab import i18n
from fm_lab.features.gradients.settings import DERIVATION_STEP, LOSS, PARAMETER_KIND


def get_section_text(name, **query):
    return get_text(open_scene("gradients", **query).select_one(f"#section-{name}"))


def list_failed_parameters(**query):
    cells = open_scene("gradients", **query).select('.fm-gradient-table [data-verdict="differ"] i')
    return [cell.text for cell in cells]


def parse_step_values(page_text):
    """Return the value of each displayed derivation step."""
    matches = re.findall(r"\\mathbf\{(-?[\d.]+)(?:\{\\times\}10\^\{(-?\d+)\})?\}", page_text)
    return [float(f"{mantissa}e{exponent or 0}") for mantissa, exponent in matches]


@pytest.mark.parametrize(
    ("theta", "score_derivative_steps", "result"),
    [("w0", [1, 1], 3.05), ("w", [2, 2], 5.85), ("v", [3] * 4, 9.2)],
)
def test_the_squared_loss_steps_match_a_manual_calculation(theta, score_derivative_steps, result):
    scene = open_scene("gradients", loss="squared", theta=theta, all=1)  # g = ŷ − y = 3
    steps = parse_step_values(get_text(scene.select_one("#section-derivation")))
    assert steps == [result] * 4 + score_derivative_steps + [result]
    assert parse_step_values(get_text(scene.select_one("#section-overview"))) == [result]
    assert list_verdicts(scene) == ["agree", "agree"]


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_the_page_renders_with_every_topic_open(language):
    text = get_page_text(open_page("gradients", lang=language, open="all"))
    assert i18n.translate(language, "gradients.check.passed", count=13) in text


def test_the_graph_matches_a_manual_calculation():
    nodes = open_scene("gradients", loss="squared").select("[data-node]")
    assert [[text.text for text in node.select("text")] for node in nodes] == [
        ["loss = 4.5", "↑ 1"],
        ["ŷ = 2", "↑ g = 3"],
        ["linear = −2.5", "↑ g = 3"],
        ["interaction = 4", "↑ g = 3"],
        ["w0 = 0.5", "↑ 3"],
        ["w2 = −1.5", "↑ 6"],
        ["v2,1 = 2", "↑ 9"],
    ]
    assert [node.select_one(".fm-graph-subscript").text for node in nodes[-3:]] == ["0", "2", "2,1"]


@pytest.mark.parametrize(("theta", "code"), [("w0", "w0"), ("w", "w.1"), ("v", "v.1")])
def test_a_drag_moves_the_handle_but_not_the_curve(theta, code):
    first, second = (open_scene("gradients", theta=theta, **{code: value}) for value in (-3.95, 1.35))
    assert first.select_one("fm-chart") == second.select_one("fm-chart")
    assert second.select_one(".fm-handle")["aria-valuenow"] == "1.35"


def test_the_curve_is_the_objective():
    curve = get_figure(open_scene("gradients", loss="squared"), "tangent")["data"][0]
    assert np.interp(2, curve["x"], curve["y"]) == pytest.approx(5.475)


@pytest.mark.parametrize("language", i18n.LANGUAGES)
@pytest.mark.parametrize("theta", PARAMETER_KIND.options)
def test_stepping_stops_at_the_result(language, theta):
    scene = open_scene("gradients", theta=theta, step=DERIVATION_STEP.maximum, lang=language)
    assert [button.has_attr("aria-disabled") for button in scene.select("[data-step]")] == [False, True]
    assert i18n.get_entry(language, "gradients.derivation.lines.put_in.title") in get_text(scene)


@pytest.mark.parametrize(("symbol", "step"), [("g = 0.8808", 5), ("s_{f} = 5.5", 7)])
def test_a_symbol_gets_its_value_at_the_step_that_explains_it(symbol, step):
    assert symbol not in get_section_text("derivation", step=step - 1)
    assert symbol in get_section_text("derivation", step=step)


def test_beta_alone_fails_only_at_the_bias_and_is_masked_by_a_bias_of_one():
    assert list_failed_parameters(slips="beta_alone") == ["w0"]
    assert list_verdicts(open_scene("gradients", theta="w0", slips="beta_alone")) == ["differ", "differ"]
    assert list_failed_parameters(slips="beta_alone", w0=1) == []
    assert "this example hides it" in get_section_text("check", slips="beta_alone", w0=1)


@pytest.mark.parametrize("loss", LOSS.options)
def test_the_check_detects_every_mistake_on_the_default_example(loss):
    for mistake in list_gradient_mistakes(loss):
        assert list_failed_parameters(loss=loss, slips=mistake), mistake


def test_a_step_has_the_announced_effect():
    announced = re.search(r"from 5.475 to (\S+)\. ↓ lower", get_section_text("update", loss="squared"))
    query = run_action("gradients", "step", loss="squared")
    assert query["w0"] == "0.4695"  # 0.5 − 0.01 × 3.05
    assert f"from {announced[1]} to" in get_section_text("update", **query)
    assert "the step overshoots" in get_section_text("update", loss="squared", eta=0.2)


def test_a_step_beyond_the_examples_limit_is_disabled():
    query = {"loss": "squared", "eta": "1"}
    assert open_scene("gradients", **query).select_one('[data-action="step"]').has_attr("disabled")
    assert "beyond ±10" in get_section_text("update", **query)
    assert run_action("gradients", "step", **query) == query


def test_the_prediction_question_is_graded_from_the_gradient():
    assert open_scene("gradients", _guess=2).select('b[data-verdict="right"]')
    assert "from 3 to 12" in get_section_text("prediction", _guess=1)


@pytest.mark.parametrize("values", [[0], [0.0001], [10], [-10], [-9.9999, 10, 0.0001]])
@pytest.mark.parametrize(("loss", "y"), [("squared", -10), ("logistic", 1), ("logistic", -1)])
def test_extreme_values_pass_the_check_without_nan(values, loss, y):
    x, v = ("_".join(map(str, np.resize(values, count))) for count in (8, 32))
    for size in ({"n": 2, "k": 1, "beta": 0}, {"n": 8, "k": 4, "beta": 1}):
        scene = open_scene("gradients", loss=loss, y=y, x=x, w=x, v=v, i=8, f=4, eta=1, all=1, **size)
        assert not re.search(r"NaN|nan|infty|∞", get_text(scene))
        assert list_verdicts(scene) == ["agree", "agree"]
        *general_steps, _, _, _, _, result = parse_step_values(
            get_text(scene.select_one("#section-derivation"))
        )
        assert general_steps == pytest.approx([result] * len(general_steps), abs=1e-9)


# From w0 = 0.5, w2 = −1.5 and v21 = 2, with x2 = 2, s1 = 5.5, β = 0.1 and η = 0.01.
# The loss derivative is 3 for the squared loss, and σ(2) = 0.8808 for the logistic loss.
@pytest.mark.parametrize(
    ("loss", "mistake", "expected"),
    [
        ("squared", "beta_alone", (0.469, -1.5585, 1.908)),
        ("squared", "penalty_sign", (0.4705, -1.5615, 1.912)),
        ("squared", "own_term_kept", (0.4695, -1.5585, 1.668)),
        ("squared", "x_once", (0.4695, -1.5585, 1.788)),
        ("squared", "residual_sign", (0.5295, -1.4385, 2.088)),
        ("logistic", "label_dropped", (0.5083, -1.4809, 2.0244)),
    ],
)
def test_the_step_uses_the_mistaken_gradient(loss, mistake, expected):
    text = get_section_text("update", loss=loss, slips=mistake)
    assert "The step uses the mistaken gradient" in text
    assert f"= {expected[2]:.4g}$" in text
    query = run_action("gradients", "step", loss=loss, slips=mistake)
    assert (float(query["w0"]), float(query["w"].split("_")[1]), float(query["v"].split("_")[1])) == expected


def test_a_reversed_gradient_is_reported_as_an_ascent_direction():
    scene = open_scene("gradients", loss="squared", slips="residual_sign")
    assert all(bar.has_attr("data-increase") for bar in scene.select(".fm-rate-bars > div")[:5])
    assert "even a very short step raises" in get_text(scene)
    assert "↑ higher: an ascent direction" in get_text(scene)


def test_a_masked_mistake_does_not_change_the_step():
    text = get_section_text("update", loss="squared", slips="residual_sign", y=2)  # ŷ = y
    assert "mistaken gradient" not in text
    assert "a descent direction" in text


def test_only_hides_the_other_controls_and_gestures():
    scene = open_scene("gradients", only="eta")
    assert [field["data-control"] for field in scene.select("[data-control]")] == ["eta"]
    assert not scene.select("[data-drag], [data-step], .fm-graph [data-set]")


@pytest.mark.parametrize(("language", "term"), [("en", "partial derivative"), ("zh", "偏导数")])
def test_the_slope_along_one_parameter_is_called_a_partial_derivative(language, term):
    for key in ("lead", "tangent.caption"):
        before_symbol, symbol, _ = i18n.get_entry(language, f"gradients.{key}").partition(
            r"$\partial L/\partial"
        )
        assert symbol
        assert term in before_symbol
