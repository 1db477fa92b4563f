// @ts-check
/** The clock of playback, and the cursor on the learning curves. The scene supplies every frame. */
import { store } from "./address.js";
import "./heatmap_element.js";
import { client, runAction, sceneEvents, setParameters } from "./scene_client.js";

const FRAME_INTERVAL_MS = 40;
const MAX_FRAME_SKIP = 10; // as in settings.py
const END_HOLD_MS = 800; // the last frame of a run stays this long before an experiment's next run
const INPUT_HOLD_MS = 300; // playback waits for the user to finish with a control
const END_GUARD_MS = 400; // this soon after a run finishes, a click on Play was still aimed at Pause

let timer = 0;
let frameTime = 0; // when the displayed frame was due; 0 while playback is stopped or held
let holdUntil = 0;
let waitsForIdle = false; // the page script reruns, as a new language needs, only while no request is pending
let isSliderPressed = false;
let hasShownLastFrame = false;
let finishTime = -Infinity;

/** @returns {DOMStringMap | undefined} The attributes of the displayed frame. */
function getTimelineData() {
  return /** @type {HTMLElement | null} */ (document.querySelector(".fm-timeline"))?.dataset;
}

/** Request the next frame once it is due. A slow device or network skips frames, and keeps the pace. */
function advancePlayback() {
  clearTimeout(timer);
  const now = performance.now();
  waitsForIdle &&= "sceneState" in document.body.dataset;
  if (!store.query._play || document.hidden || isSliderPressed) {
    frameTime = 0;
  } else if (now < holdUntil || waitsForIdle) {
    frameTime = 0;
    timer = setTimeout(advancePlayback, FRAME_INTERVAL_MS);
  } else if (!client?.actions.length) {
    frameTime ||= now;
    const frameCount = Math.floor((now - frameTime) / FRAME_INTERVAL_MS);
    if (frameCount === 0) {
      timer = setTimeout(advancePlayback, frameTime + FRAME_INTERVAL_MS - now);
    } else {
      frameTime += frameCount * FRAME_INTERVAL_MS;
      if (frameCount > 1) store.update({ _skip: String(Math.min(frameCount, MAX_FRAME_SKIP)) });
      runAction("advance");
    }
  }
}

/** Clip the curves' "live" traces at the displayed frame. That is far cheaper than a Plotly redraw. */
function moveCursor() {
  /** @type {any} The element that Plotly extends. */
  const area = document.querySelector('[data-chart="curves"] .fm-plot');
  const timeline = getTimelineData();
  const axis = area?._fullLayout?.xaxis;
  if (!axis || !timeline?.x) return;
  const hasEnded = timeline.ended !== undefined;
  const x = axis.l2p(Number(timeline.x));
  const clip = hasEnded ? "" : `polygon(-9px -9px, ${x + 1}px -9px, ${x + 1}px 999px, -9px 999px) view-box`;
  for (const group of area.querySelectorAll(".scatterlayer > .trace")) {
    group.style.clipPath = group.__data__[0].trace.meta === "live" ? clip : "";
  }
  const cursor = area.querySelector(".fm-cursor") ?? area.appendChild(document.createElement("div"));
  const { t: top, h: height } = area._fullLayout._size;
  Object.assign(cursor, { className: "fm-cursor", hidden: hasEnded || x < 0 || x > axis._length });
  Object.assign(cursor.style, { transform: `translate(${axis._offset + x}px, ${top}px)`, height: `${height}px` });
}

/** Send the token of the page's SessionTask with each scene request. */
function updateTaskToken() {
  const token = document.querySelector("fm-player")?.getAttribute("data-task") ?? null;
  if (token !== (store.query._task ?? null)) setParameters({ _task: token, _play: null });
}

function handleUpdate() {
  updateTaskToken();
  moveCursor();
  const timeline = getTimelineData();
  const isLastFrame = timeline?.playing !== undefined && timeline.ended !== undefined;
  if (isLastFrame && !hasShownLastFrame) holdUntil = performance.now() + END_HOLD_MS;
  if (hasShownLastFrame && !isLastFrame && store.query.at !== timeline?.frameStep) finishTime = performance.now();
  hasShownLastFrame = isLastFrame;
  advancePlayback();
}

/** @param {Event} event */
function handleInput({ target }) {
  const code = target instanceof HTMLElement && target.dataset.setting;
  const sideEffects = getTimelineData()?.sideEffects;
  if (!code || !sideEffects) return;
  // controls.js adds the control's own value next, so that one request carries both.
  store.update(JSON.parse(sideEffects)[code] ?? {});
  holdUntil = performance.now() + INPUT_HOLD_MS;
  waitsForIdle = true;
}

/** @param {MouseEvent} event */
function handleClick(event) {
  const action = event.target instanceof Element && event.target.closest(".fm-transport button")?.getAttribute("data-action");
  const step = getTimelineData()?.frameStep;
  if (event.target instanceof Element && event.target.closest("[data-set]")) waitsForIdle = true;
  if (action === "play" && performance.now() - finishTime < END_GUARD_MS) event.stopPropagation();
  // The next frame may be in flight, so name the one that is displayed.
  if ((action === "pause" || action === "step") && store.query._play && step) store.update({ _play: null, at: step });
}

/** @param {PointerEvent} event */
function handlePointer({ type, target }) {
  isSliderPressed = type === "pointerdown" && target instanceof HTMLInputElement && target.type === "range";
  advancePlayback();
}

sceneEvents.addEventListener("update", handleUpdate);
sceneEvents.addEventListener("draw", moveCursor);
document.addEventListener("visibilitychange", advancePlayback);
document.addEventListener("input", handleInput, { capture: true });
document.addEventListener("click", handleClick, { capture: true });
for (const type of /** @type {const} */ (["pointerdown", "pointerup", "pointercancel"])) {
  document.addEventListener(type, handlePointer, { capture: true });
}
customElements.define(
  "fm-player",
  class PlayerElement extends HTMLElement {
    disconnectedCallback() {
      setTimeout(updateTaskToken);
    }
  },
);

/** The Streamlit component through which `view.py` loads this module. */
export default function mountComponent() {
  handleUpdate();
}
