"""Test oracles: Python's `eval` of a formula on floats and on SymPy symbols, and random inputs for it."""

import numpy as np
import sympy
from hypothesis import strategies as st

COMMON_FUNCTIONS = {"dot": np.dot, "rowsum": lambda matrix: matrix.sum(axis=-1)}
NUMPY_FUNCTIONS = {"exp": np.exp, "log": np.log, "sqrt": np.sqrt, "sigmoid": lambda z: 1 / (1 + np.exp(-z))}
SYMPY_FUNCTIONS = {"exp": sympy.exp, "log": sympy.log, "sigmoid": lambda z: 1 / (1 + sympy.exp(-z))}


def evaluate_with_python(text, variables, functions=NUMPY_FUNCTIONS):
    synonyms = {"v": variables.get("V"), "g": variables.get("multiplier")}
    return eval(text, {**COMMON_FUNCTIONS, **functions, **synonyms, **variables})


def to_sympy(formula, variables):
    """Return the formula as a SymPy expression with exact fractions."""
    text = formula.text.replace("1/", "one/")
    functions = SYMPY_FUNCTIONS | {"diff": sympy.diff, "one": sympy.Integer(1)}
    return sympy.sympify(evaluate_with_python(text, variables, functions))


def is_zero(expression):
    return sympy.expand(expression) == 0 or sympy.simplify(expression) == 0


def create_symbolic_model(n, k):
    x, w, V = (sympy.symarray(name, shape, real=True) for name, shape in [("x", n), ("w", n), ("v", (n, k))])
    return {"n": n, "k": k, "x": x, "X": x, "w0": sympy.Symbol("bias", real=True), "w": w, "V": V, "s": x @ V}


@st.composite
def model_examples(draw):
    """Draw x, w0, w and V, including zeros and negative values."""
    n, k = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    numbers = st.integers(-150, 150).map(lambda hundredths: hundredths / 100)

    def draw_array(size):
        return np.array(draw(st.lists(numbers, min_size=size, max_size=size)))

    return draw_array(n), draw(numbers), draw_array(n), draw_array(n * k).reshape(n, k)
