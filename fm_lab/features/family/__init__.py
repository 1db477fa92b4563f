"""The model family page: LR, Poly2, matrix factorization, FM, FFM, NFM and DeepFM."""
