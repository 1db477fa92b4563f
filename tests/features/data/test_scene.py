import pytest
from scenes import get_text, open_scene, parse_settings

from fm_lab.features.data import ratings
from fm_lab.features.data.ratings import MAX_RATINGS, Rating
from fm_lab.features.data.settings import RATINGS


def test_prediction_question_is_not_asked_beside_its_answer():
    assert "interact most" in get_text(open_scene("data"))
    assert "interact most" not in get_text(open_scene("data", view="pairs"))
    assert "interact most" in get_text(open_scene("data", view="pairs", _guess=0))


def test_cold_start_step_falls_back_for_other_tables():
    inputs = open_scene("data", table="titanic", step="films").select('input[name="step"]')
    assert "films" not in [radio["value"] for radio in inputs]
    assert [radio["value"] for radio in inputs if radio.has_attr("checked")] == ["learned"]


def test_confirmed_example_becomes_the_users_own_rating():
    settings = parse_settings("data")
    assert ratings.parse_ratings(settings)["1"] == Rating(5, is_example=True)
    settings = settings.apply_changes(ratings.set_rating(settings, "1-5"))
    assert ratings.parse_ratings(settings)["1"] == Rating(5, is_example=False)
    assert ratings.remove_examples(settings) == {RATINGS: ("1-5u", "260-0", "2571-0", "597-0")}


@pytest.mark.parametrize("entry", ["", "1-6", "x-3", "1-3.2-3"])
def test_malformed_rating_changes_nothing(entry):
    assert ratings.set_rating(parse_settings("data"), entry) == {RATINGS: RATINGS.default}


def test_full_list_rejects_another_movie_and_still_fits_in_the_address():
    entries = tuple(f"{100_000 + index}-3" for index in range(MAX_RATINGS))
    assert ratings.set_rating(parse_settings("data", rated=".".join(entries)), "1-2") == {RATINGS: entries}
