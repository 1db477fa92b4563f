// @ts-check
/** Tracks which sections are off screen during a drag, so that their updates can wait until it pauses. */

const VIEWPORT_MARGIN_PIXELS = 50;

/** Whether a pointer is pressed on a slider or on a draggable element. */
export let isDragInProgress = false;
/** @type {string[] | undefined} Measured once for each drag, and again after a scroll. */
let offscreenNames;

/** @returns {string[]} The names of the sections outside the viewport. */
export function listOffscreenSections() {
  offscreenNames ??= [...document.querySelectorAll("[data-section]")]
    .filter((section) => {
      const { top, bottom } = section.getBoundingClientRect();
      return bottom < -VIEWPORT_MARGIN_PIXELS || top > innerHeight + VIEWPORT_MARGIN_PIXELS;
    })
    .map((section) => section.getAttribute("data-section")?.split("/")[1] ?? "");
  return offscreenNames;
}

/** @param {PointerEvent} event */
function handlePointer({ type, target }) {
  const isOnHandle = target instanceof Element && target.closest('[data-drag], input[type="range"]') !== null;
  isDragInProgress = type === "pointerdown" && isOnHandle;
  offscreenNames = undefined;
  // For style rules that suspend a transition, whose frames the browser would run before any response.
  document.body.toggleAttribute("data-handle-pressed", isDragInProgress);
}

for (const type of /** @type {const} */ (["pointerdown", "pointerup", "pointercancel"])) {
  addEventListener(type, handlePointer, { capture: true });
}
addEventListener("scroll", () => (offscreenNames = undefined), { capture: true, passive: true });
