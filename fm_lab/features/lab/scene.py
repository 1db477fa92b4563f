"""The lab's scene: the list of stages, a stage's statement, and the element that holds the editor."""

from fm_lab.autograder.stages import STAGES, get_stage_number
from fm_lab.features.lab import installer
from fm_lab.features.lab.listings import build_starter_code
from fm_lab.features.lab.report_texts import build_report_texts
from fm_lab.features.lab.routes import get_lab_url
from fm_lab.features.lab.settings import STAGE
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.background import VOLATILE_MARKER
from fm_lab.ui.scene.controls import build_button
from fm_lab.ui.scene.definition import Scene
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.markup import Html, convert_markdown, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def build_stage_list(settings: Settings) -> Html:
    tr = Translator(settings.language, "lab")
    labels = {"data-passed-label": tr("status.passed"), "data-reference-label": tr("status.reference")}
    buttons = [
        build_button(
            t'<fm-lab-status stage="{key}" number="{number}" {labels}></fm-lab-status>'
            t"<span>{tr(f'stages.{key}.label')}</span>",
            changes={STAGE: key},
            attributes={"aria-pressed": str(key == settings[STAGE]).lower(), "data-stage": key},
        )
        for number, key in enumerate(STAGES, 1)
    ]
    return t'<nav class="fm-lab-stages" aria-label="{tr("stage_list")}">{buttons}</nav>'


def _build_statement(settings: Settings) -> Html:
    """Each hint contains the next, so they open one at a time."""
    key = settings[STAGE]
    tr, stage = Translator(settings.language, "lab"), Translator(settings.language, f"lab.stages.{key}")
    hints: Html = None
    for number, hint in reversed(list(enumerate(stage.get_entry("hints"), 1))):
        summary = t"<summary>{tr('hint', number=number)}</summary>"
        hints = t"<details>{summary}<div>{convert_markdown(hint)}</div>{hints}</details>"
    return (
        t'<div class="fm-stack fm-lab-statement" data-key="statement-{key}">'
        t"<h3>{get_stage_number(key)}. {stage('title')}</h3>"
        t"<div>{stage.to_html('statement')}</div>{hints}</div>"
    )


def _build_command(name: str, label: Html, style: str = "plain") -> Html:
    return t'<button class="fm-button fm-{style}" data-command="{name}">{label}</button>'


def _build_workbench_layout(settings: Settings) -> Html:
    """Return the initial content of `<fm-lab-workbench>`, whose script finds its parts by `data-role`."""
    tr = Translator(settings.language, "lab.workbench")
    next_buttons = [
        build_button(tr("next"), changes={STAGE: key}, attributes={"data-role": "next", "hidden": True})
        for key in list(STAGES)[get_stage_number(settings[STAGE]) :][:1]
    ]
    return (
        t'<div class="fm-lab-editor" data-role="editor"></div>'
        t'<div class="fm-row fm-lab-toolbar" data-role="toolbar">'
        t"{_build_command('run', tr('run'), 'primary')}"
        t'{_build_command("stop", tr("stop"))}{next_buttons}<small data-role="status" role="status"></small>'
        t"{_build_command('solution', tr('solution'), 'chip')}"
        t"{_build_command('reset', tr('reset'), 'chip')}</div>"
        t'<p class="fm-callout" data-role="unsaved" hidden>{tr("unsaved")}</p>'
        t'<div class="fm-stack fm-lab-report" data-role="report" aria-live="polite"></div>'
        t'<pre class="fm-code fm-lab-output" data-role="output" '
        t'aria-label="{tr("output")}" tabindex="0"></pre>'
        t'<div class="fm-panel fm-stack" data-role="solution" hidden><pre class="fm-code"></pre>'
        t'<label><input type="checkbox" data-role="reference"> {tr("use_reference")}</label></div>'
    )


def build_workspace(settings: Settings) -> Html:
    tr, key = Translator(settings.language, "lab"), settings[STAGE]
    if installer.is_runtime_installed():
        configuration = {
            "stage": key,
            "layout": str(to_markup(_build_workbench_layout(settings))),
            "starter": build_starter_code(key, settings.language),
            "messages": tr.get_entry("messages"),
            "reportTexts": build_report_texts(
                settings.language, lambda name: build_page_link(settings, PAGES_BY_NAME[name])
            ),
        }
        attributes = {"configuration": configuration, "data-key": f"{key}-{settings.language}"}
        workbench: Html = t'<fm-lab-workbench class="fm-stack" {attributes}></fm-lab-workbench>'
    else:
        workbench = (
            t'<div class="fm-callout fm-lab-missing">{tr.to_html("runtime_missing")}{VOLATILE_MARKER}</div>'
        )
    return t'<div class="fm-columns" style="--columns: 4fr 7fr">{_build_statement(settings)}{workbench}</div>'


def build_downloads(settings: Settings) -> Html:
    tr = Translator(settings.language, "lab.downloads")
    notebook_url = f"{get_lab_url()}/notebook/{settings.language}"
    return (
        t'<div class="fm-row fm-lab-downloads"><b>{tr("title")}</b>'
        t"{_build_command('download', tr('script'), 'chip')}"
        t'<a class="fm-button fm-chip" href="{notebook_url}" download>{tr("notebook")}</a></div>'
    )


SCENE = Scene(
    sections={"stages": build_stage_list, "workspace": build_workspace, "downloads": build_downloads}
)
