"""The retrieval page: an FM's score as the inner product of a user vector and an item vector."""
