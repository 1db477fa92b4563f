"""One package for each page, with everything that only that page uses. Features never import each other."""
