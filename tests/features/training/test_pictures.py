import base64
import math

import numpy as np
import pytest
from scenes import parse_html

from fm_core import FM
from fm_core.datasets import create_planted_model, encode_points
from fm_lab.features.training.datasets import create_source
from fm_lab.features.training.pictures import get_picture
from fm_lab.ui.scene.markup import to_markup


def create_test_picture(name, encoding="bins"):
    source = create_source(
        name,
        encoding=encoding,
        bin_count=16,
        row_count=200,
        noise=0.3,
        is_unscaled=False,
        min_rating_count=1,
        seed=0,
    )
    return get_picture(source)


def create_random_model(n, k):
    rng = np.random.default_rng(0)
    return FM(0.3, rng.normal(size=n), rng.normal(size=(n, k)))


@pytest.mark.parametrize(("encoding", "bin_count", "n", "rank"), [("raw", None, 2, 1), ("bins", 16, 32, 6)])
def test_surface_components_have_rank_one_and_sum_to_the_score(encoding, bin_count, n, rank):
    surface, model = create_test_picture("spiral", encoding), create_random_model(n, k=6)
    centers = surface.centers
    points = np.stack(np.meshgrid(centers, centers), axis=-1).reshape(-1, 2)
    components = surface.decompose_score(model)
    assert np.allclose(np.sum(components, axis=0).ravel(), model.score(encode_points(points, bin_count)))
    assert [np.linalg.matrix_rank(component) for component in components[1:]] == [1] * rank


def decode_cells(text):
    units = np.frombuffer(base64.b64decode(text), "<i2")
    return units.reshape(math.isqrt(len(units)), -1) / 1000


def test_surface_has_x2_pointing_up():
    surface = create_test_picture("xor", "raw")
    cells = decode_cells(surface.create_frame(FM(0.0, np.array([0.0, 3.0]), np.zeros((2, 1))), None).total)
    assert cells[0].min() > 0.9
    assert cells[-1].max() < 0.1


@pytest.mark.parametrize(("k", "last_name"), [(2, "factor 2"), (4, "factor 4"), (6, "the rest")])
def test_pair_weight_tiles_sum_to_the_gram_matrix(k, last_name):
    model, picture = create_random_model(create_planted_model().n, k), create_test_picture("planted")
    frame = picture.create_frame(model, None)
    tiles = parse_html(to_markup(picture.build_frame(frame, frame, "en"))).select(".fm-tiles fm-heatmap")
    assert tiles[-1]["aria-label"] == last_name
    assert np.allclose(sum(decode_cells(tile["values"]) for tile in tiles), model.V @ model.V.T, atol=0.003)
