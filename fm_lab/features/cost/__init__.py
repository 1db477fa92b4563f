"""The cost page: multiplications, CPU time and rounding error of the naive and fast interaction terms."""
