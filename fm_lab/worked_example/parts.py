"""The names under which the example's numbers and terms are highlighted together. Indices start at 0.

The numbers are `x-I`, `w-I` and `v-I`. The terms of ŷ are `bias`, `linear-I` and `pair-I-J`, with I < J.
"""


def format_pair_part(i: int, j: int) -> str:
    return f"pair-{min(i, j)}-{max(i, j)}"


def list_pair_parts(i: int, n: int) -> list[str]:
    """Return the interaction terms that contain feature `i` of `n`."""
    return [format_pair_part(i, j) for j in range(n) if j != i]
