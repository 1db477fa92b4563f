// @ts-check
/** A base class for custom elements that are slow to draw. */

const IDLE_DELAY_MS = 250;

/** @type {Set<LazyElement>} The elements whose content is out of date. */
const staleElements = new Set();
let idleTimer = 0;
let isFlushScheduled = false;

/** @param {Element} element */
function isInViewport(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom >= 0 && top <= innerHeight;
}

/** @param {LazyElement[]} elements */
function drawElements(elements) {
  for (const element of elements) {
    staleElements.delete(element);
    if (element.isConnected) element.draw();
  }
  if (!staleElements.size) delete document.body.dataset.drawState;
}

function drawVisibleElements() {
  isFlushScheduled = false;
  drawElements([...staleElements].filter((element) => element.isReady && isInViewport(element)));
  clearTimeout(idleTimer);
  idleTimer = setTimeout(drawRemainingElements, IDLE_DELAY_MS);
}

function drawRemainingElements() {
  const elements = [...staleElements].filter((element) => element.isReady || !element.isConnected);
  drawElements(elements);
  for (const element of staleElements) element.loadLibrary();
}

/** Draws in the same frame if it is in the viewport, and otherwise once updates have paused. */
export class LazyElement extends HTMLElement {
  /** Whether the library that `draw` needs has loaded. */
  get isReady() {
    return true;
  }

  /** Start loading that library, and call `invalidate` when it has loaded. */
  loadLibrary() {}

  draw() {}

  attributeChangedCallback() {
    this.invalidate();
  }

  invalidate() {
    staleElements.add(this);
    document.body.dataset.drawState = "busy";
    if (!isFlushScheduled) queueMicrotask(scheduleDraw);
    isFlushScheduled = true;
  }
}

function scheduleDraw() {
  for (const element of staleElements) if (!element.isReady && isInViewport(element)) element.loadLibrary();
  drawVisibleElements();
}
