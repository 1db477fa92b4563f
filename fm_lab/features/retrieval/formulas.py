"""The page's formulas. The first m of a row's n features are the user's, and the others the item's.

Only n, k and m can be sizes in a `Formula`, so the symbol tables give them their displayed names.
"""

from fm_core import Formula
from fm_core.derivations import MODEL, Derivation, DerivationLine

_PAIR = "dot(v[i], v[j]) * x[i] * x[j]"
_CROSS_TERM = f"sum({_PAIR} for i in range(m) for j in range(m, n))"

SPLIT_SYMBOLS = {"m": "u"}
DEFINITIONS = {
    "b_U": Formula(
        f"sum(w[i] * x[i] for i in range(m)) + sum({_PAIR} for i in range(m) for j in range(i + 1, m))"
    ),
    "b_I": Formula(
        f"sum(w[i] * x[i] for i in range(m, n)) + sum({_PAIR} for i in range(m, n) for j in range(i + 1, n))"
    ),
    "s_U": Formula("sum(v[i] * x[i] for i in range(m))"),
    "s_I": Formula("sum(v[j] * x[j] for j in range(m, n))"),
}
SPLIT_SCORE = Formula("w0 + b_U + dot(q, z)")
SPLIT: Derivation = (
    DerivationLine("model", MODEL),
    DerivationLine("group", Formula(f"w0 + b_U + b_I + {_CROSS_TERM}"), ("b_U", "b_I")),
    DerivationLine("factor", Formula("w0 + b_U + b_I + dot(s_U, s_I)"), ("dot(s_U, s_I)",)),
    DerivationLine("augment", SPLIT_SCORE, ("dot(q, z)",)),
)

# h[i] is 1 for a hit at rank i, d[i] is that rank's discount, T counts the positives, and m is min(k, T).
METRIC_SYMBOLS = {"k": "K", "m": "M"}
METRIC_FORMULAS = {
    "recall": Formula("sum(h[i] for i in range(k)) / T"),
    "ndcg": Formula("sum(h[i] * d[i] for i in range(k)) / sum(d[i] for i in range(m))"),
}
