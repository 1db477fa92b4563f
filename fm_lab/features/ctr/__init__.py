"""The click-through rate page: LR, Poly2 and the FM on a simulated click log."""
