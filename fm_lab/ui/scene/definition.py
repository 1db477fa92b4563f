"""What a feature's `scene.py` declares as its `SCENE`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Changes, Settings

type SectionBuilder = Callable[[Settings], Html]
type Work = Callable[[], object]


@dataclass(frozen=True)
class PredictionQuestion:
    """A question to answer before exploring. The page computes `correct_indices` and `explanation`."""

    question: Html
    options: Sequence[Html]
    correct_indices: Sequence[int]
    explanation: Html


@dataclass(frozen=True)
class Topic:
    """An entry of "Go deeper". `name` is its value in the `open` parameter.

    Without `build`, the page script renders the content while `is_topic_open`.
    """

    name: str
    title_key: str
    build: SectionBuilder | None = None
    is_available: Callable[[Settings], bool] = lambda settings: True


@dataclass(frozen=True)
class Scene:
    """Every callable is a pure function of the settings, except that an action may be random.

    Attributes
    ----------
    sections
        The parts that the page script renders by name. Each is cached by the settings that it reads, and is
        sent to the browser only when it has changed.
    actions
        For each `build_button(action=…)`, a function that returns the changes to apply.
    parameterized_actions
        The same for `action="NAME:ARGUMENT"`. The function must validate the argument.
    find_work
        Returns the next few milliseconds of computation that the sections need, or None. A request runs
        these on a worker thread for one time slice (`work.py`). Sections poll for what is still missing.
    complete_link
        Returns the changes that a link's parameters imply.
    get_source
        The functions and classes that the topic "source" lists.
    first_screen
        The sections that the page script renders first, in order, which `document.py` previews while
        Streamlit starts. `KEY/NAME` is a section inside `st.container(key=KEY)`.
    preview_modules
        The JavaScript files that define the page's own custom elements in those sections.
    """

    sections: Mapping[str, SectionBuilder] = field(default_factory=dict)
    create_prediction: Callable[[Settings], PredictionQuestion | None] = lambda settings: None
    topics: Sequence[Topic] = ()
    actions: Mapping[str, Callable[[Settings], Changes]] = field(default_factory=dict)
    parameterized_actions: Mapping[str, Callable[[Settings, str], Changes]] = field(default_factory=dict)
    find_work: Callable[[Settings], Work | None] = lambda settings: None
    complete_link: Callable[[Settings], Changes] = lambda settings: {}
    get_source: Callable[[Settings], Sequence[Callable[..., Any]]] = lambda settings: ()
    first_screen: Sequence[str] = ()
    preview_modules: Sequence[str] = ()
