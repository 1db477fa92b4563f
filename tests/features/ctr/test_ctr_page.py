import pytest
from apps import get_document, open_page
from scenes import (
    get_figure,
    get_text,
    list_verdicts,
    open_scene,
    parse_html,
    parse_settings,
    prepare_settings,
)

from fm_lab.features.ctr import results
from fm_lab.features.ctr.scene import SCENE
from fm_lab.features.ctr.settings import BUCKET_COUNT, KEEP_RATE
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.markup import to_markup


def list_table_rows(element):
    return [[get_text(cell) for cell in row.select("td")] for row in element.select("tbody tr")]


def get_outcome(scene, section):
    return scene.select_one(f"#section-{section} [data-outcome]")["data-outcome"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "fm"),
        ({"scenario": "dense", "rows": 64_000}, "poly2 fm"),
        ({"scenario": "dense", "rows": 1_000}, "lr poly2"),
    ],
)
def test_the_verdict_follows_the_table(query, expected):
    section = open_scene("ctr", **query).select_one("#section-comparison")
    assert section.select_one("[data-leaders]")["data-leaders"] == expected
    losses = dict(
        zip(["lr", "poly2", "fm"], (float(row[0]) for row in list_table_rows(section)), strict=True)
    )
    assert min(losses, key=losses.get) in expected.split()


@pytest.mark.parametrize(("metric", "sign"), [("log_loss", 1), ("auc", -1)])
def test_every_curve_improves_with_data_and_stays_short_of_the_optimum(metric, sign):
    figure = get_figure(open_scene("ctr", metric=metric), "learning-curves")
    optimum = figure["layout"]["shapes"][0]["y0"]
    assert len(figure["data"]) == 3
    for trace in figure["data"]:
        gaps = [sign * (value - optimum) for value in trace["y"]]
        assert gaps == sorted(gaps, reverse=True)
        assert gaps[-1] > 0


@pytest.mark.parametrize("keep_rate", KEEP_RATE.options)
def test_the_correction_restores_the_mean_and_keeps_the_auc(keep_rate):
    scene = open_scene("ctr", keep=KEEP_RATE.serialize(keep_rate))
    uncorrected, corrected, _ = list_table_rows(scene.select_one("#section-downsampling"))
    assert float(corrected[0].rstrip("%")) == pytest.approx(6, abs=1)
    assert uncorrected[2] == corrected[2]
    assert (float(uncorrected[1]) > float(corrected[1])) == (keep_rate < 1)
    assert list_verdicts(scene) == ["agree", "agree"]
    figure = get_figure(scene, "corrected")
    assert figure["data"][1]["x"].max() < figure["layout"]["xaxis"]["range"][1]


@pytest.mark.parametrize(("drift", "expected"), [(0.5, "leak"), (0, "none")])
def test_the_random_split_is_optimistic_only_under_drift(drift, expected):
    assert get_outcome(open_scene("ctr", drift=drift), "splits") == expected


@pytest.mark.parametrize(("bucket_count", "expected"), [(16, "worse"), (16_384, "equal")])
def test_few_buckets_raise_the_loss(bucket_count, expected):
    assert get_outcome(open_scene("ctr", buckets=bucket_count), "hashing") == expected


def test_the_prediction_accepts_the_corrected_probability():
    verdict = open_scene("ctr", _guess=1).select_one("#section-prediction [data-verdict]")
    assert verdict["data-verdict"] == "right"
    assert "9.1%" in get_text(verdict.parent)


def test_no_slider_level_needs_further_training():
    settings = prepare_settings("ctr")
    for setting in KEEP_RATE, BUCKET_COUNT:
        for option in setting.options:
            assert results.find_work(settings.apply_changes({setting: option})) is None


def test_results_appear_one_at_a_time_with_progress(monkeypatch):
    monkeypatch.setattr(results, "_results", Cache())
    settings = parse_settings("ctr")
    results.find_work(settings)()
    sections = {name: parse_html(to_markup(build(settings))) for name, build in SCENE.sections.items()}
    traces = get_figure(sections["comparison"], "learning-curves")["data"]
    assert [sum(value is not None for value in trace["y"]) for trace in traces] == [1, 0, 0]
    assert get_text(sections["comparison"].select_one("[data-poll]")) == "Training: 1 of 15 models"
    assert all(sections[name].select("[data-poll]") for name in ("downsampling", "splits", "hashing"))


def test_the_chinese_page_links_to_the_upload_and_has_no_unconverted_markdown():
    prepare_settings("ctr")
    document = get_document(open_page("ctr", lang="zh", open="protocol"))
    assert document.select_one("#upload a")["href"] == "./data?table=own&lang=zh"
    assert "**" not in get_text(document)
