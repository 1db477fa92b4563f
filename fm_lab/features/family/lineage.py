"""A map of how each model extends another. `web/family.css` assigns the grid areas, and draws the arrows."""

from fm_lab.features.family.settings import MODEL
from fm_lab.ui.scene.controls import build_button, get_option_label, is_shown
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

# In reading order: the models, and between them the changes that lead from one to the next.
_ITEMS = [
    "lr",
    "pairs",
    "poly2",
    "factorize",
    "mf",
    "features",
    "fm",
    "fields",
    "ffm",
    "stacked",
    "nfm",
    "parallel",
    "deepfm",
]


def build_lineage(settings: Settings) -> Html:
    if not is_shown(settings, MODEL):
        return None
    tr = Translator(settings.language, "family.lineage")
    items = []
    for name in _ITEMS:
        if name in MODEL.options:
            attributes = {"data-area": name, "aria-pressed": str(name == settings[MODEL]).lower()}
            label = get_option_label(settings, MODEL, name)
            items.append(build_button(label, changes={MODEL: name}, style="chip", attributes=attributes))
        else:
            items.append(t'<small data-area="{name}">{tr(name)}</small>')
    group = {"data-key": "lineage", "role": "group", "aria-label": tr("label")}
    return t'<div class="fm-family-lineage" {group}>{items}</div>'
