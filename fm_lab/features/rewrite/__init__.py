"""The rewrite page: the derivation of the O(kn) form of the interaction term, line by line."""
