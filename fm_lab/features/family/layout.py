"""The geometry of the diagram: x is a percentage of its width, and y is in sixteenths of a rem.

Every model has the same keyed nodes and edges. Those that it lacks are hidden, at the position of the node
that absorbs them, so that CSS transitions animate a change of model.
"""

from dataclasses import dataclass
from typing import NamedTuple

from fm_lab.features.family.models import FEATURE_COUNT, ITEM_INDEX, PAIRS, USER_INDEX, ForwardPass
from fm_lab.worked_example.parts import format_pair_part

HEIGHT = 456
STAGE_TOPS = {"fields": 0, "lookup": 58, "interactions": 192, "output": 330}
CARD_TOP, CARD_ROW_HEIGHT, CARD_PADDING = 26, 30, 4
CARD_CENTERS = (16, 40, 64, 88)
LINEAR_EDGE_X = 1.5  # the linear term's edge runs along the row of weights, then down the left margin
INTERACTION_Y, MLP_INPUT_Y, HIDDEN_Y, TERM_Y, OUTPUT_Y = 258, 224, 292, 360, 428
CENTER_X = 52


class NodeBox(NamedTuple):
    """A node's center and size."""

    x: float
    y: float
    width: float
    height: float
    is_visible: bool = True


class Edge(NamedTuple):
    """`value` is the number that the edge carries, and `part` its name for highlighting."""

    path: str
    kind: str
    value: float
    is_visible: bool
    part: str | None = None


@dataclass(frozen=True)
class DiagramLayout:
    boxes: dict[str, NodeBox]
    edges: dict[str, Edge]


def _compute_card_boxes(name: str, forward_pass: ForwardPass) -> dict[str, NodeBox]:
    vector_count = 0 if forward_pass.vectors is None else forward_pass.vectors.shape[1]
    height = (2 + vector_count) * CARD_ROW_HEIGHT + 2 * CARD_PADDING
    return {
        f"feature-{i}": NodeBox(x, CARD_TOP + height / 2, 23, height, name != "mf" or i < FEATURE_COUNT - 1)
        for i, x in enumerate(CARD_CENTERS)
    }


def _compute_boxes(name: str, forward_pass: ForwardPass) -> dict[str, NodeBox]:
    terms, is_deep = forward_pass.terms, name == "deepfm"
    mlp_x, has_mlp = 74 if is_deep else CENTER_X, "mlp" in terms
    boxes = _compute_card_boxes(name, forward_pass) | {
        "fm": NodeBox(25, INTERACTION_Y, 36, 52, is_deep),
        "input": NodeBox(mlp_x, MLP_INPUT_Y, 52 if is_deep else 44, 50, has_mlp),
        "bias": NodeBox(17, OUTPUT_Y, 22, 36),
        "linear": NodeBox(17, TERM_Y, 26, 46),
        "interaction": NodeBox(CENTER_X - 2 * is_deep, TERM_Y, 32, 46, "interaction" in terms),
        "mlp": NodeBox(83 if is_deep else CENTER_X, TERM_Y, 28, 46, has_mlp),
        "score": NodeBox(CENTER_X, OUTPUT_Y, 32, 46),
    }
    for index in range(3):
        boxes[f"hidden-{index}"] = NodeBox(mlp_x + 18 * (index - 1), HIDDEN_Y, 15, 28, has_mlp)
    for index, pair in enumerate(PAIRS):
        box = NodeBox(12 + 16 * index, INTERACTION_Y, 15.4, 64, name != "lr")
        if name == "mf":
            box = box._replace(x=CENTER_X, width=24, is_visible=pair == (USER_INDEX, ITEM_INDEX))
        elif has_mlp:
            target = boxes["fm" if is_deep else "input"]
            box = box._replace(x=target.x, y=target.y, is_visible=False)
        boxes[format_pair_part(*pair)] = box
    return boxes


def _connect_boxes(
    source: NodeBox, target: NodeBox, kind: str, value: float, part: str | None = None
) -> Edge:
    start_y, end_y = source.y + source.height / 2, target.y - target.height / 2
    middle_y = (start_y + end_y) / 2
    path = f"M{source.x} {start_y}C{source.x} {middle_y} {target.x} {middle_y} {target.x} {end_y}"
    return Edge(path, kind, value, source.is_visible and target.is_visible, part)


def compute_layout(name: str, forward_pass: ForwardPass) -> DiagramLayout:
    """Return the nodes and edges of the model `name`, by key."""
    boxes, edges = _compute_boxes(name, forward_pass), {}
    x, terms, W = forward_pass.x, forward_pass.terms, forward_pass.pair_weights

    def add_edge(source: str, target: str, kind: str, value: float, part: str | None = None) -> None:
        edges[f"{source}>{target}"] = _connect_boxes(boxes[source], boxes[target], kind, value, part)

    for i, j in PAIRS:
        pair = format_pair_part(i, j)
        add_edge(f"feature-{i}", pair, "interaction", x[i], pair)
        add_edge(f"feature-{j}", pair, "interaction", x[j], pair)
        add_edge(pair, "interaction", "interaction", 0 if W is None else W[i, j] * x[i] * x[j], pair)
    for i, value in enumerate(x):
        add_edge(f"feature-{i}", "fm", "interaction", value)
        add_edge(f"feature-{i}", "input", "interaction" if name == "nfm" else "mlp", value)
    add_edge("fm", "interaction", "interaction", terms.get("interaction", 0))
    for index, value in enumerate(
        (0, 0, 0) if forward_pass.hidden_units is None else forward_pass.hidden_units
    ):
        add_edge("input", f"hidden-{index}", "mlp", 1)
        add_edge(f"hidden-{index}", "mlp", "mlp", value)
    for term in ("linear", "interaction", "mlp"):
        add_edge(term, "score", term, terms.get(term, 0))
    weight_y, last_x = (
        CARD_TOP + CARD_PADDING + 1.5 * CARD_ROW_HEIGHT,
        CARD_CENTERS[-2 if name == "mf" else -1],
    )
    linear_path = f"M{last_x} {weight_y}H{LINEAR_EDGE_X}V{TERM_Y}H{boxes['linear'].x}"
    edges["weights>linear"] = Edge(linear_path, "linear", terms["linear"], True)
    edges["bias>score"] = Edge(f"M{boxes['bias'].x} {OUTPUT_Y}H{CENTER_X}", "bias", terms["bias"], True)
    return DiagramLayout(boxes, edges)
