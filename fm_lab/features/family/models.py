"""The forward pass of each model of the family, on one row with four features in three fields."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from fm_core import FM
from fm_core.arrays import Matrix, Vector
from fm_core.derivations import MODEL_TERMS, SUM_OF_SQUARES, S
from fm_core.formula import Formula

FIELD_NAMES = ("user", "item", "context")
FIELDS = (0, 1, 1, 2)  # each feature's field
FEATURE_COUNT, LATENT_DIMENSION = len(FIELDS), 2
PAIRS = tuple(combinations(range(FEATURE_COUNT), 2))
USER_INDEX, ITEM_INDEX = 0, 1  # the two features of matrix factorization's row

WEIGHTED_PAIRS = Formula("sum(W[i, j] * x[i] * x[j] for i in range(n) for j in range(i + 1, n))")
MATRIX_FACTORIZATION = Formula("w0 + w[u] + w[t] + dot(v[u], v[t])")
# A formula's arrays have at most two axes, so FFM's two vectors are selected before it is evaluated.
FIELD_AWARE_WEIGHT = Formula("dot(left, right)")
POOLED_INTERACTION = Formula(f"1/2 * ({S.text}**2 - {SUM_OF_SQUARES.text})")
HIDDEN_INPUT = Formula("z @ A + b")
MLP_OUTPUT = Formula("dot(c, h)")


@dataclass(frozen=True)
class Perceptron:
    """An MLP with one hidden layer of H ReLU units: A is (inputs, H), and b and c are (H,)."""

    A: Matrix
    b: Vector
    c: Vector


# The parameters that the worked example lacks. They are arbitrary constants, not trained values.
POLY2_WEIGHTS = np.array([[0, 1.5, -1, 0.5], [1.5, 0, 2, -1], [-1, 2, 0, 1], [0.5, -1, 1, 0]])
EXTRA_FIELD_VECTORS = np.array(  # FFM's vectors for fields 2 and 3: (features, 2, k)
    [[[0.5, -1], [2, 0.5]], [[1, 1], [0.5, -1]], [[0.5, 2], [1, -1]], [[1, 1.5], [1, 0.5]]]
)
NFM_PERCEPTRON = Perceptron(
    np.array([[0.5, -1, 0.5], [0.5, 0.5, -1]]), np.array([0.5, 1, -2]), np.array([1, -0.5, 0.5])
)
DEEPFM_PERCEPTRON = Perceptron(
    np.array([[1, -1, 0.5], [0.5, 0, -1], [0, 0.5, -0.5], [1, -1, 0], [-1, 1, 0.5], [0, 1, 1]]),
    np.array([0.5, 0, 1]),
    np.array([-0.25, 1, 0.5]),
)
# ReLU(a) − ReLU(−a) = a, so this MLP returns the sum of its inputs.
SUMMING_PERCEPTRON = Perceptron(
    np.tile([1.0, -1, 0], (LATENT_DIMENSION, 1)), np.zeros(3), np.array([1.0, -1, 0])
)
ZERO_PERCEPTRON = replace(DEEPFM_PERCEPTRON, c=np.zeros(3))


@dataclass(frozen=True)
class ForwardPass:
    """The intermediate values of one prediction. None marks a part that the model lacks.

    Attributes
    ----------
    terms : the summands of ŷ, under "bias", "linear", "interaction" and "mlp"
    vectors : (features, vectors per feature, k)
    pair_weights : (features, features)
    """

    x: Vector
    terms: dict[str, float]
    vectors: np.ndarray | None = None
    pair_weights: Matrix | None = None
    mlp_input: Vector | None = None
    hidden_units: Vector | None = None

    @property
    def score(self) -> float:
        return sum(self.terms.values())


def create_user_item_row() -> Vector:
    x = np.zeros(FEATURE_COUNT)
    x[[USER_INDEX, ITEM_INDEX]] = 1
    return x


def evaluate_lr(x: Vector, fm: FM) -> ForwardPass:
    return ForwardPass(x, {"bias": fm.w0, "linear": MODEL_TERMS["linear"].value(w=fm.w, x=x, n=len(x))})


def evaluate_poly2(x: Vector, fm: FM, W: Matrix) -> ForwardPass:
    terms = evaluate_lr(x, fm).terms | {"interaction": WEIGHTED_PAIRS.value(W=W, x=x, n=len(x))}
    return ForwardPass(x, terms, pair_weights=W)


def evaluate_fm(x: Vector, fm: FM) -> ForwardPass:
    return replace(evaluate_poly2(x, fm, fm.V @ fm.V.T), vectors=fm.V[:, None])


def evaluate_ffm(x: Vector, fm: FM, vectors: np.ndarray) -> ForwardPass:
    """`vectors[i, a]` is the latent vector that feature i uses with the features of field a."""
    W = np.zeros((len(x), len(x)))
    for i, j in PAIRS:
        W[i, j] = W[j, i] = FIELD_AWARE_WEIGHT.value(left=vectors[i, FIELDS[j]], right=vectors[j, FIELDS[i]])
    return replace(evaluate_poly2(x, fm, W), vectors=vectors)


def add_perceptron(forward_pass: ForwardPass, z: Vector, perceptron: Perceptron) -> ForwardPass:
    """Return `forward_pass` with the term MLP(z) added to its score."""
    h = np.maximum(HIDDEN_INPUT.value(z=z, A=perceptron.A, b=perceptron.b), 0)
    terms = forward_pass.terms | {"mlp": MLP_OUTPUT.value(c=perceptron.c, h=h)}
    return replace(forward_pass, terms=terms, mlp_input=z, hidden_units=h)


def evaluate_nfm(x: Vector, fm: FM, perceptron: Perceptron) -> ForwardPass:
    z = np.array([POOLED_INTERACTION.value(v=fm.V, x=x, n=fm.n, f=f) for f in range(fm.k)])
    return add_perceptron(replace(evaluate_lr(x, fm), vectors=fm.V[:, None]), z, perceptron)


def evaluate_deepfm(x: Vector, fm: FM, perceptron: Perceptron) -> ForwardPass:
    field_embeddings = np.zeros((len(FIELD_NAMES), fm.k))
    np.add.at(field_embeddings, list(FIELDS), fm.V * x[:, None])
    return add_perceptron(evaluate_fm(x, fm), field_embeddings.ravel(), perceptron)


def evaluate_model(name: str, x: Vector, fm: FM, reduced: bool = False) -> ForwardPass:
    """Evaluate the model `name` with the w0, w and V of `fm`.

    `reduced` selects the parameters under which Poly2, FFM, NFM and DeepFM equal the FM.
    Matrix factorization replaces `x` with the row of one user and one item.
    """
    match name:
        case "lr":
            return evaluate_lr(x, fm)
        case "poly2":
            return evaluate_poly2(x, fm, fm.V @ fm.V.T if reduced else POLY2_WEIGHTS)
        case "mf":
            return evaluate_fm(create_user_item_row(), fm)
        case "ffm":
            vectors = np.repeat(fm.V[:, None], len(FIELD_NAMES), axis=1)
            if not reduced:
                vectors[:, 1:] = EXTRA_FIELD_VECTORS
            return evaluate_ffm(x, fm, vectors)
        case "nfm":
            return evaluate_nfm(x, fm, SUMMING_PERCEPTRON if reduced else NFM_PERCEPTRON)
        case "deepfm":
            return evaluate_deepfm(x, fm, ZERO_PERCEPTRON if reduced else DEEPFM_PERCEPTRON)
    return evaluate_fm(x, fm)
