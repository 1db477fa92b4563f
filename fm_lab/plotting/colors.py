"""Each color has one meaning on every page, and is legible as text in both themes."""

BIAS = "#6f7786"
LINEAR = "#0a8572"
INTERACTION = "#8a5cdb"
POSITIVE = "#1f77d0"
NEGATIVE = "#c4550a"
TRAINING = "#7d8798"
VALIDATION = "#d6336c"
HIGHLIGHT = "#9c7000"  # the selected or changed element
PINNED = ("#7466e0", "#a87400", "#0e86a8", "#5f8a14")  # one for each pinned run

# Placeholders, which the browser replaces with the theme's colors.
INK, MUTED, GRID, PANEL, PAPER = "@ink", "@muted", "@grid", "@panel", "@paper"

# For signed values, with zmid=0: numbers written in INK stay legible on all of it.
DIVERGING_SCALE = [[0, "#e8843a"], [0.5, PANEL], [1, "#4d9be6"]]
