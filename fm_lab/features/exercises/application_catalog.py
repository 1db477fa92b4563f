"""The exercises on the model family, CTR and retrieval. The rules at the top of catalog.py apply."""

from fm_lab.features.exercises.exercise import Exercise
from fm_lab.features.exercises.kinds.by_hand import ByHand
from fm_lab.features.exercises.kinds.multiple_choice import MultipleChoice
from fm_lab.features.exercises.sampling import Pick

_SIGNED_INTEGERS = (-2, -1, 1, 2)
# In the retrieval exercise, features 0 and 1 are the user's, and 2 and 3 the item's.
_ITEM_LINEAR_TERM = "w[2] * x[2] + w[3] * x[3]"
_USER_TERM = "w[0] * x[0] + w[1] * x[1] + dot(v[0], v[1]) * x[0] * x[1]"
_INNER_PRODUCT = "b + sum(s[f] * t[f] for f in range(k))"

APPLICATIONS: list[Exercise] = [
    ByHand(
        "poly2_parameters",
        given={"n": Pick(range(8, 44))},
        steps={"parameter_count": "1 + n + n * (n - 1) / 2"},
        mistakes={
            "pairs_twice": {"parameter_count": "1 + n + n * (n - 1)"},
            "squares_counted": {"parameter_count": "1 + n + n * (n + 1) / 2"},
            "linear_weights_omitted": {"parameter_count": "1 + n * (n - 1) / 2"},
            "pair_weights_omitted": {"parameter_count": "1 + n"},
        },
        page="family",
    ),
    ByHand(
        "ffm_parameters",
        given={"n": Pick(range(10, 50)), "F": Pick((3, 4, 5)), "k": Pick((2, 4))},
        steps={"parameter_count": "1 + n + n * F * k"},
        mistakes={
            "fields_omitted": {"parameter_count": "1 + n + n * k"},
            "own_field_omitted": {"parameter_count": "1 + n + n * (F - 1) * k"},
            "linear_weights_omitted": {"parameter_count": "1 + n * F * k"},
            "vectors_counted": {"parameter_count": "1 + n + n * F"},
        },
        page="family",
    ),
    MultipleChoice("fm_or_mf", "side_features", ("higher_rank", "nonlinear", "biases"), page="family"),
    MultipleChoice("fm_or_poly2", "shared", ("both_zero", "both_learn", "poly2_only"), page="family"),
    MultipleChoice("fm_or_svm", "factorized", ("no_pairs", "loss", "higher_order"), page="family"),
    MultipleChoice("fm_or_ffm", "field_dependent", ("more_parameters", "dense", "asymmetric"), page="family"),
    ByHand(
        "downsampling",
        given={
            "r": Pick((0.02, 0.05, 0.1, 0.2, 0.25)),
            "q": Pick((0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8)),
        },
        steps={"p": "q / (q + (1 - q) / r)", "percentage": "100 * p"},
        mistakes={
            "uncorrected": {"p": "q"},
            "probability_scaled": {"p": "q * r"},
            "rate_inverted": {"p": "q / (q + (1 - q) * r)"},
            "odds_given": {"p": "r * q / (1 - q)"},
            "fraction_given": {"percentage": "p"},
        },
        page="ctr",
    ),
    ByHand(
        "retrieval",
        given={
            "x": Pick((1, 2), (4,)),
            "w": Pick(_SIGNED_INTEGERS, (4,)),
            "v": Pick(_SIGNED_INTEGERS, (4, 2)),
        },
        steps={
            "s[f]": "v[0, f] * x[0] + v[1, f] * x[1]",
            "t[f]": "v[2, f] * x[2] + v[3, f] * x[3]",
            "b": f"{_ITEM_LINEAR_TERM} + dot(v[2], v[3]) * x[2] * x[3]",
            "retrieval_score": _INNER_PRODUCT,
        },
        mistakes={
            "item_term_dropped": {"b": "0"},
            "item_interaction_dropped": {"b": _ITEM_LINEAR_TERM},
            "user_term_added": {"retrieval_score": f"{_INNER_PRODUCT} + {_USER_TERM}"},
            "cosine_similarity": {
                "retrieval_score": f"({_INNER_PRODUCT}) / sqrt((1 + dot(s, s)) * (b**2 + dot(t, t)))"
            },
        },
        page="retrieval",
    ),
]
