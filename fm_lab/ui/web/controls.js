// @ts-check
/** Turns the events of the controls in `scene/controls.py` into changes of query parameters. */
import { store } from "./address.js";
import { runAction, sceneEvents, setParameters } from "./scene_client.js";

const ERROR_DELAY_MS = 600; // an incomplete number, such as "1/", is not an error while the user types
const ERROR_DURATION_MS = 6000;

/** @type {{ input: HTMLInputElement, key: string, initialText: string } | undefined} */
let textEdit;
let errorTimer = 0;
const errorMessage = Object.assign(document.createElement("div"), { className: "fm-input-error", role: "alert" });

/**
 * @param {HTMLInputElement | HTMLSelectElement} control
 * @returns {string} The value of its query parameter.
 */
function serializeControl(control) {
  if (control.dataset.options) return JSON.parse(control.dataset.options)[control.value];
  if (!(control instanceof HTMLInputElement) || control.type !== "checkbox") return control.value;
  if (control.role === "switch") return control.checked ? "1" : "0";
  const checked = control.closest(".fm-options")?.querySelectorAll("input:checked") ?? [];
  return [...checked].map((input) => input.getAttribute("value")).join(".");
}

document.addEventListener("input", ({ target }) => {
  if (!(target instanceof HTMLInputElement || target instanceof HTMLSelectElement)) return;
  const key = target.dataset.setting;
  if (!key) return;
  if (target instanceof HTMLInputElement && target.type === "text") {
    if (textEdit?.input !== target) textEdit = { input: target, key, initialText: target.defaultValue };
    hideError();
  }
  if (!target.dataset.commit) setParameters({ [key]: serializeControl(target) });
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && target.dataset.commit && target.dataset.setting)) return;
  setParameters({ ...JSON.parse(target.dataset.commit), [target.dataset.setting]: target.value });
});

document.addEventListener("focusin", ({ target }) => {
  if (target === textEdit?.input) textEdit = undefined;
  if (target instanceof HTMLInputElement && target.type === "text" && target.dataset.setting) target.select();
});

document.addEventListener("focusout", ({ target }) => {
  if (target === textEdit?.input) setParameters({}); // the response replaces the text by its canonical form
});

document.addEventListener("keydown", ({ target, key }) => {
  if (key === "Enter" && target === textEdit?.input) textEdit.input.blur();
});

function hideError() {
  clearTimeout(errorTimer);
  errorMessage.remove();
}

/**
 * @param {HTMLElement} input
 * @param {string} message
 */
function showError(input, message) {
  const { left, bottom } = input.getBoundingClientRect();
  errorMessage.textContent = message;
  document.body.append(errorMessage);
  errorMessage.style.left = `${Math.max(4, Math.min(left, innerWidth - errorMessage.offsetWidth - 4))}px`;
  errorMessage.style.top = `${bottom + 4}px`;
  errorTimer = setTimeout(hideError, ERROR_DURATION_MS);
}

// Invalid text restores the value that the setting had before the edit, not that of the last valid prefix.
sceneEvents.addEventListener("response", (event) => {
  const message = textEdit && /** @type {CustomEvent} */ (event).detail[textEdit.key];
  if (!textEdit || !message) return;
  const { input, key, initialText } = textEdit;
  if (!store.hasUnconfirmedChange(key)) {
    setParameters({ [key]: initialText || null });
    hideError();
    errorTimer = setTimeout(() => showError(input, message), input.matches(":focus") ? ERROR_DELAY_MS : 0);
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-set], [data-action], [data-step], [data-copy]");
  if (!(button instanceof HTMLElement || button instanceof SVGElement)) return;
  const { set, action, step, copy, done } = button.dataset;
  if (set) setParameters(JSON.parse(set));
  if (action) runAction(action);
  if (step) {
    const { key, default: defaultValue, min, max, delta } = JSON.parse(step);
    const value = Math.min(Number(store.query[key] ?? defaultValue), max) + delta;
    if (value >= min && value <= max) setParameters({ [key]: String(value) });
  }
  if (copy) {
    // navigator.clipboard needs HTTPS, which a classroom's own network does not have.
    getSelection()?.selectAllChildren(button.previousElementSibling ?? button);
    if (document.execCommand("copy")) button.textContent = done ?? "";
  }
});
