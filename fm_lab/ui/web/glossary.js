// @ts-check
/** Opens the glossary's popover beside a clicked link to `#term-KEY`. */
import { sceneEvents, setParameters } from "./scene_client.js";

const LINK_PREFIX = "#term-";

/** @type {string | undefined} The term to show as soon as its entry has arrived. */
let requestedTerm;
/** @type {HTMLElement | undefined} */
let anchor;

document.addEventListener(
  "click",
  (event) => {
    const link = event.target instanceof Element && event.target.closest(`a[href^="${LINK_PREFIX}"]`);
    if (!(link instanceof HTMLAnchorElement)) return;
    event.preventDefault();
    anchor = link;
    requestedTerm = link.hash.slice(LINK_PREFIX.length);
    setParameters({ _term: requestedTerm });
  },
  { capture: true },
);

sceneEvents.addEventListener("update", () => {
  const popover = document.getElementById("fm-glossary");
  if (!popover || !requestedTerm || popover.dataset.term !== requestedTerm) return;
  popover.hidePopover();
  popover.showPopover(requestedTerm === "all" ? {} : { source: anchor });
  requestedTerm = undefined;
});
