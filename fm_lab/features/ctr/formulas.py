"""The formulas of the click-through rate page."""

from fm_core import Formula

# t is the 0/1 label and p the probability of a click.
LOG_LOSS = Formula("-(1 / m) * sum(t[i] * log(p[i]) + (1 - t[i]) * log(1 - p[i]) for i in range(m))")
# q is the prediction of a model trained on negatives that were each kept with probability r.
CORRECTED_PROBABILITY = Formula("q / (q + (1 - q) / r)")
SHIFTED_SIGMOID = Formula("sigmoid(score + log(r))")
# The Poisson approximation of P(one of n features shares its bucket), under a uniform hash into B buckets.
COLLISION_PROBABILITY = Formula("1 - exp(-(n - 1) / B)")
