// @ts-check
/** The student's work in localStorage: `fm-lab.lab.STAGE.FIELD`, one entry each, so that tabs do not conflict. */

/** @typedef {"code" | "passed" | "reference"} StageField The last two are "1" or absent. */

export const STAGE_KEYS = ["naive", "fast", "losses", "gradients", "sparse", "training", "recommend"];
const KEY_PREFIX = "fm-lab.lab.";

/** Dispatches "change" after a write in this tab or another. */
export const storageEvents = new EventTarget();
/** @type {Map<string, string | null>} The values that localStorage refused. They last until the tab is closed. */
const unsavedValues = new Map();

export function hasUnsavedValues() {
  return unsavedValues.size > 0;
}

/**
 * @param {string} stage
 * @param {StageField} field
 */
export function readField(stage, field) {
  const key = `${KEY_PREFIX}${stage}.${field}`;
  if (unsavedValues.has(key)) return unsavedValues.get(key) ?? null;
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

/**
 * @param {string} stage
 * @param {StageField} field
 * @param {string | null} value Null removes the entry.
 */
export function writeField(stage, field, value) {
  const key = `${KEY_PREFIX}${stage}.${field}`;
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
    unsavedValues.delete(key);
  } catch {
    unsavedValues.set(key, value);
  }
  storageEvents.dispatchEvent(new Event("change"));
}

addEventListener("storage", ({ key }) => {
  if (key?.startsWith(KEY_PREFIX)) storageEvents.dispatchEvent(new Event("change"));
});
