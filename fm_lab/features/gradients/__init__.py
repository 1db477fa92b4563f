"""The gradients page: the derivation of ∂L/∂θ, a finite-difference check and one descent step."""
