"""`build_scene`: the one function behind both the first paint and the scene route."""

import zlib
from collections import defaultdict
from collections.abc import Container
from typing import Any, NamedTuple

from cachetools import LRUCache

from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.background import POLL_ATTRIBUTE, VOLATILE_ATTRIBUTE
from fm_lab.ui.scene.definition import SectionBuilder
from fm_lab.ui.scene.footer import build_takeaway, build_topics
from fm_lab.ui.scene.glossary import build_glossary
from fm_lab.ui.scene.header import build_header, build_share_dialog
from fm_lab.ui.scene.markup import to_markup
from fm_lab.ui.scene.prediction import build_prediction
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import Setting

MAX_CACHE_CHARACTERS = 24_000_000
ENTRY_OVERHEAD_CHARACTERS = 500  # the size of a key, so that empty sections are evicted too
COMMON_SECTIONS: dict[str, SectionBuilder] = {
    "header": build_header,
    "share": build_share_dialog,
    "glossary": build_glossary,
    "prediction": build_prediction,
    "topics": build_topics,
    "takeaway": build_takeaway,
}


class Section(NamedTuple):
    html: str
    digest: str


_cache = Cache(LRUCache(MAX_CACHE_CHARACTERS, lambda section: len(section.html) + ENTRY_OVERHEAD_CHARACTERS))
# For each page and section, every setting that it has read so far.
_dependencies: defaultdict[tuple[str, str], tuple[Setting[Any], ...]] = defaultdict(tuple)


def build_scene(settings: Settings, omitted_names: Container[str] = ()) -> dict[str, Section]:
    """Return every section of `settings.page` by name, except those in `omitted_names`."""
    builders = COMMON_SECTIONS | dict(settings.page.scene.sections)
    return {
        name: _get_section(settings, name, build)
        for name, build in builders.items()
        if name not in omitted_names
    }


def _get_section(settings: Settings, name: str, build: SectionBuilder) -> Section:
    """A key has the value of every setting that its build read, so equal keys imply equal sections."""
    section_id = settings.page.name, name

    def create_key(dependencies: tuple[Setting[Any], ...]) -> tuple[object, ...]:
        return section_id, settings.language, dependencies, *(settings[setting] for setting in dependencies)

    dependencies = _dependencies[section_id]
    section: Section | None = _cache.get(create_key(dependencies))
    if section is None:
        tracked = settings.apply_changes({})
        html = str(to_markup(build(tracked)))
        section = Section(html, f"{zlib.crc32(html.encode()):x}")
        dependencies = _dependencies[section_id] = (*dependencies, *tracked.accessed.difference(dependencies))
        if POLL_ATTRIBUTE not in html and VOLATILE_ATTRIBUTE not in html:
            _cache.set(create_key(dependencies), section)
    return section
