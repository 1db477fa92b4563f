import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fm_lab import data
from fm_lab.tables import PAGE_LIMITS, BadInput, fit, open_model, prepare, read_table, save_model

MODELS = Path(__file__).parent / "fixtures" / "models"
VERSION_1_NAMES = [f"version-1-{name}" for name in ("table", "sparse", "decimal-comma", "headerless")]
VERSION_2_NAMES = [f"version-2-{name}" for name in ("sparse", "decimal-comma", "headerless")]
LIBFM_MODEL = b"#unary interactions Wj\n1\n#pairwise interactions Vj,f\n0 0\n"


def read_fixture(name, suffix="fm"):
    return (MODELS / f"{name}.{suffix}").read_bytes()


def read_members(archive_bytes):
    with zipfile.ZipFile(io.BytesIO(archive_bytes)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return members | {"model.json": json.loads(members["model.json"])}


def build_archive(members, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, contents in members.items():
            archive.writestr(name, json.dumps(contents) if isinstance(contents, dict) else contents)
    return buffer.getvalue()


def get_error_code(archive_bytes, **options):
    with pytest.raises(BadInput) as error:
        open_model(archive_bytes, "m", **options)
    return error.value.note.code


def find_column(document, kind):
    return next(column for column in document["columns"] if column["kind"] == kind)


@pytest.mark.parametrize("name", VERSION_1_NAMES + VERSION_2_NAMES)
def test_released_model_predicts_as_when_it_was_saved(name):
    """Never regenerate these fixtures: they represent the models that users have saved."""
    model = open_model(read_fixture(name), name)
    for candidate in model, open_model(save_model(model), name):
        predictions = candidate.predict(candidate.read(read_fixture(name, "rows"), name))
        np.testing.assert_allclose(predictions, np.loadtxt(MODELS / f"{name}.pred"), rtol=1e-10)


@pytest.mark.parametrize("name", VERSION_1_NAMES)
def test_migration_keeps_every_version_1_field(name):
    original = read_members(read_fixture(name))
    migrated = read_members(save_model(open_model(read_fixture(name), name)))
    document = migrated["model.json"]
    assert (document.pop("version"), document.pop("link")) == (2, "logistic")
    del document["target"]["number_format"]
    for column in document["columns"]:
        assert not column.pop("bracketed", False)
        if "number_format" in column:
            column["dates"] = column.pop("number_format")["dates"] or ""
    assert original["model.json"].pop("version") == 1
    assert migrated == original


@pytest.mark.parametrize("name", VERSION_2_NAMES)
def test_saving_writes_the_version_2_format(name):
    assert read_members(save_model(open_model(read_fixture(name), name))) == read_members(read_fixture(name))


@pytest.mark.parametrize("solver", ["adam", "als", "gibbs"])
def test_reopened_model_predicts_identically(solver):
    rows = data.load_ratings()[:1500].join(data.load_movies()[["year", "genres"]], on="movieId")
    problem = prepare(rows, "rating")
    trainer = problem.trainer(k=3, solver=solver)
    for _ in range(12):
        trainer.epoch()
    model = problem.model(trainer.model)
    reopened = open_model(save_model(model), "m")
    np.testing.assert_array_equal(reopened.predict(rows), model.predict(rows))
    expected = problem.center + problem.scale * trainer.predict(problem.test.X)
    np.testing.assert_allclose(reopened.predict(rows)[problem.test.rows], expected, atol=1e-6)


def test_linear_model_round_trips():
    model = fit(prepare(data.load_titanic(), "survived"), k=0, epochs=2).model
    reopened = open_model(save_model(model), "m")
    np.testing.assert_array_equal(reopened.predict(data.load_titanic()), model.predict(data.load_titanic()))


def test_probit_link_round_trips():
    model = open_model(save_model(open_model(LIBFM_MODEL, "m", link="probit")), "m")
    assert model.predict(model.read(b"1 0:1\n", "f")) == pytest.approx([0.841344746])  # Φ(1)


def test_zipped_libfm_export_opens():
    export = build_archive({"libfm.model": LIBFM_MODEL, "libfm.test": b"1 0:1\n"})
    for link, expected in (None, 1), ("logistic", 1 / (1 + np.exp(-1))):
        model = open_model(export, "libfm.zip", link=link)
        assert model.predict(model.read(b"1 0:1\n", "f")) == pytest.approx([expected])
    oversized = build_archive({"libfm.model": LIBFM_MODEL + b"\n" * 2000})
    assert get_error_code(oversized, limits=replace(PAGE_LIMITS, bytes=1000)) == "too_many_bytes"
    assert get_error_code(build_archive({"notes.txt": b"text"})) == "not_a_model"


@pytest.mark.parametrize("name", ["version-1-table", "version-2-decimal-comma"])
def test_corruption_of_any_byte_is_refused_or_has_no_effect(name):
    intact = read_fixture(name)
    expected = save_model(open_model(intact, "m"))
    for offset in range(len(intact)):
        with pytest.raises(BadInput):
            open_model(intact[:offset], "m")
        try:
            model = open_model(intact[:offset] + bytes([intact[offset] ^ 0x55]) + intact[offset + 1 :], "m")
        except BadInput:
            continue
        assert save_model(model) == expected


@pytest.mark.parametrize("name", ["version-1-table", "version-2-decimal-comma"])
@pytest.mark.parametrize(
    ("modify", "code"),
    [
        (lambda document: document.update(version=3), "newer_model"),
        (lambda document: document.update(version=0), "damaged_model"),
        (lambda document: document.update(format="other"), "not_a_model"),
        (lambda document: document.update(k=99), "damaged_model"),
        (lambda document: document.update(k=-1), "damaged_model"),
        (lambda document: document.update(w0=float("nan")), "damaged_model"),
        (lambda document: document.update(n=10**9), "too_many_features"),
        (lambda document: document.update(padding=" " * 200_000), "too_many_bytes"),
        (lambda document: document.update(columns=[3]), "damaged_model"),
        (lambda document: document.pop("target"), "damaged_model"),
        (lambda document: document["columns"].pop(), "damaged_model"),
        (lambda document: document["columns"][0].update(name=3), "damaged_model"),
        (lambda document: document["target"].update(task="ranking"), "damaged_model"),
        (lambda document: find_column(document, "number").update(scale=0), "damaged_model"),
        (lambda document: find_column(document, "binned")["edges"].reverse(), "damaged_model"),
        (lambda document: find_column(document, "set").update(values=["a"] * 3), "damaged_model"),
    ],
)
def test_invalid_document_is_refused(name, modify, code):
    members = read_members(read_fixture(name))
    modify(members["model.json"])
    assert get_error_code(build_archive(members), limits=replace(PAGE_LIMITS, bytes=100_000)) == code


def test_invalid_arrays_and_compression_methods_are_refused():
    members = read_members(read_fixture("version-2-headerless"))
    nan_weights = np.float64("nan").tobytes() + members["w.f64"][8:]
    assert get_error_code(build_archive(members | {"w.f64": nan_weights})) == "damaged_model"
    assert get_error_code(build_archive(members | {"w.f64": members["w.f64"][8:]})) == "damaged_model"
    assert get_error_code(build_archive(members, zipfile.ZIP_BZIP2)) == "damaged_model"


@pytest.mark.parametrize("extra_entry", ["", " 0:5"], ids=["single entry", "repeated index"])
def test_a_feature_far_from_zero_survives_saving(extra_entry):
    offsets = np.random.default_rng(0).normal(size=(300, 2)).round(2)
    lines = [f"{a * b:.4f} 0:{1.7e9 + 10 * a:.1f} 1:{b}{extra_entry}\n" for a, b in offsets]
    table = read_table("".join(lines).encode(), "times.libsvm")
    problem = prepare(table)
    trainer = problem.trainer(k=2, solver="als")
    for _ in range(15):
        trainer.epoch()
    predictions = open_model(save_model(problem.model(trainer.model)), "model").predict(table)
    expected = problem.center + problem.scale * trainer.score(problem.test.X)
    np.testing.assert_allclose(predictions[problem.test.rows], expected, atol=1e-4)
    assert np.corrcoef(predictions, offsets.prod(axis=1))[0, 1] > 0.95
