// @ts-check
/** Dragging by mouse, touch and arrow keys, for the attributes in `scene/gestures.py`. */
import { store } from "./address.js";
import { setParameters } from "./scene_client.js";

/**
 * @typedef {object} DragAxis
 * @property {string} key
 * @property {number} value
 * @property {number} min
 * @property {number} max
 * @property {number} step
 * @property {number | null} span
 * @property {number | null} origin
 */

const PIXELS_PER_STEP = 4;
const DRAG_THRESHOLD_PIXELS = 4; // a shorter movement is a click
const SHIFT_MULTIPLIER = 10;
/** @type {Record<string, [string, number]>} */
const ARROW_KEYS = { ArrowRight: ["x", 1], ArrowLeft: ["x", -1], ArrowUp: ["y", 1], ArrowDown: ["y", -1] };

/**
 * @param {Element} handle
 * @returns {Record<string, DragAxis>} Its axes, with any value that is newer than its HTML.
 */
function readAxes(handle) {
  /** @type {Record<string, DragAxis>} */
  const axes = JSON.parse(handle.getAttribute("data-drag") ?? "{}");
  for (const axis of Object.values(axes)) {
    const storedValue = Number(store.query[axis.key] ?? NaN);
    if (Number.isFinite(storedValue)) axis.value = storedValue;
  }
  return axes;
}

/**
 * @param {DragAxis} axis
 * @param {number} offset
 * @returns {string} The axis's value plus `offset`, rounded to a step and clamped.
 */
function formatValue({ value, min, max, step }, offset) {
  const rounded = min + Math.round((value + offset - min) / step) * step;
  return String(Number(Math.min(max, Math.max(min, rounded)).toFixed(10)));
}

/**
 * @param {Element} handle
 * @param {Record<string, string>} changes Applied together with those of the handle's `data-set`.
 */
function applyDrag(handle, changes) {
  setParameters({ ...JSON.parse(handle.getAttribute("data-set") ?? "{}"), ...changes });
}

document.addEventListener("pointerdown", (start) => {
  const handle = start.target instanceof Element && start.target.closest("[data-drag]");
  if (!handle || start.button !== 0) return;
  const input = handle instanceof HTMLInputElement ? handle : undefined;
  if (input?.matches(":focus")) return; // the pointer selects text
  const axes = readAxes(handle);
  const area = handle.closest("[data-drag-area]")?.getBoundingClientRect();
  const controller = new AbortController();
  const options = { signal: controller.signal };
  const jumpsToPointer = Object.values(axes).some((axis) => axis.origin !== null);
  // A touch on a number cell or on a plot's background may be the start of a scroll.
  let isDragging = !input && !jumpsToPointer;
  let previousChanges = "";

  /** @param {PointerEvent} event */
  function handleMove(event) {
    if (event.pointerId !== start.pointerId) return;
    /** @type {Record<string, number>} */
    const pixels = { x: event.clientX - start.clientX, y: start.clientY - event.clientY };
    /** @type {Record<string, number>} */
    const position = { x: event.clientX - (area?.left ?? 0), y: (area?.bottom ?? 0) - event.clientY };
    isDragging ||= Math.abs(pixels.x) > DRAG_THRESHOLD_PIXELS || (jumpsToPointer && event.type === "pointerup");
    if (!isDragging || !handle) return;
    input?.blur();
    // With capture, the browser skips its hit tests, which traverse every formula on the page.
    if (event.type === "pointermove" && handle.isConnected) handle.setPointerCapture(event.pointerId);
    document.body.classList.add("fm-dragging");
    const changes = Object.entries(axes).map(([name, axis]) => {
      const size = name === "x" ? area?.width : area?.height;
      const unitsPerPixel = axis.span && size ? axis.span / size : axis.step / PIXELS_PER_STEP;
      const offset =
        axis.origin === null ? pixels[name] * unitsPerPixel : axis.origin + position[name] * unitsPerPixel - axis.value;
      return [axis.key, formatValue(axis, offset)];
    });
    if (String(changes) !== previousChanges) applyDrag(handle, Object.fromEntries(changes));
    previousChanges = String(changes);
  }

  function endDrag() {
    controller.abort();
    document.body.classList.remove("fm-dragging");
  }

  addEventListener("pointermove", handleMove, options);
  if (jumpsToPointer) addEventListener("pointerup", handleMove, options);
  addEventListener("pointerup", endDrag, options);
  addEventListener("pointercancel", endDrag, options);
  // Focusing a number cell selects its text, and a native drag of that text would cancel the pointer.
  addEventListener("dragstart", (event) => event.preventDefault(), options);
});

// A press would start a text selection, which the browser then recomputes over the whole page for each move.
document.addEventListener("mousedown", (event) => {
  const handle = event.target instanceof Element && event.target.closest("[data-drag]");
  if (!handle || handle.matches("input:focus") || event.button !== 0) return;
  event.preventDefault();
  // That also cancels the change of focus.
  /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
  const options = { preventScroll: true, focusVisible: handle instanceof HTMLInputElement };
  /** @type {HTMLElement | null} */ (handle.closest("input, [tabindex]"))?.focus(options);
});

// Browsers ignore `touch-action` on SVG shapes, so a touch on a handle would scroll the page.
document.addEventListener(
  "touchstart",
  (event) => {
    const handle = event.target instanceof SVGElement && event.target.closest("[data-drag]");
    if (handle && !handle.matches(".fm-drag-surface")) event.preventDefault();
  },
  { passive: false },
);

document.addEventListener("keydown", (event) => {
  const handle = event.target instanceof Element && event.target.closest("[data-drag]");
  if (!handle || !(event.key in ARROW_KEYS) || event.altKey || event.metaKey) return;
  const [name, sign] = ARROW_KEYS[event.key];
  if (handle instanceof HTMLInputElement && name === "x") return; // the caret moves
  event.preventDefault();
  const axes = readAxes(handle);
  const axis = axes[name] ?? Object.values(axes)[0];
  const value = formatValue(axis, sign * axis.step * (event.shiftKey ? SHIFT_MULTIPLIER : 1));
  if (handle instanceof HTMLInputElement) handle.value = value.replace("-", "−");
  applyDrag(handle, { [axis.key]: value });
});
