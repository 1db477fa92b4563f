// @ts-check
/** Presenter mode: large type, hidden prose, and keys that press the page's stepper. */
import { store } from "./address.js";
import { redrawCharts } from "./chart_element.js";
import { sceneEvents } from "./scene_client.js";

/** @type {Record<string, number>} The index of the button within `.fm-stepper`. */
const STEP_KEYS = { ArrowLeft: 0, PageUp: 0, ArrowRight: 1, PageDown: 1 };
const ARROW_KEY_USERS = "input[type=text], input[type=range], textarea, select, [data-drag], [contenteditable]";
const { classList } = document.documentElement;
let hasStepped = false;

sceneEvents.addEventListener("change", () => {
  const isPresenting = store.query.present === "1";
  const topics = (store.query.open ?? "").split(".");
  classList.toggle("fm-hide-prose", isPresenting && !topics.includes("prose") && !topics.includes("all"));
  if (classList.contains("fm-present") === isPresenting) return;
  classList.toggle("fm-present", isPresenting);
  redrawCharts();
});

document.addEventListener(
  "keydown",
  (event) => {
    if (!classList.contains("fm-present") || !(event.key in STEP_KEYS) || event.altKey || event.metaKey) return;
    if (event.key.startsWith("Arrow") && event.target instanceof Element && event.target.closest(ARROW_KEY_USERS)) return;
    const steppers = [...document.querySelectorAll(".fm-stepper")];
    const stepper = steppers.find((element) => element.getBoundingClientRect().top > 0) ?? steppers.at(-1);
    const button = stepper?.children[STEP_KEYS[event.key]];
    if (!(button instanceof HTMLElement)) return;
    event.preventDefault();
    button.click();
  },
  { capture: true },
);

// After a step, bring the current line of a derivation into view.
document.addEventListener("click", ({ target }) => {
  hasStepped = target instanceof Element && target.closest(".fm-stepper") !== null;
});
sceneEvents.addEventListener("update", () => {
  if (!hasStepped || !store.isConfirmed) return;
  hasStepped = false;
  requestAnimationFrame(scrollToCurrentLine);
});

/** Formulas outside the viewport are typeset later and move the line, so repeat until all are drawn. */
function scrollToCurrentLine() {
  document.querySelector('[aria-current="step"]')?.scrollIntoView({ block: "nearest" });
  if (document.body.dataset.drawState) requestAnimationFrame(scrollToCurrentLine);
}
