// @ts-check
/** Pointing at, touching or focusing an element with `data-part` highlights the related elements. */

// A style rule, unlike a class, also applies to elements that an update replaces.
const styleSheet = new CSSStyleSheet();
document.adoptedStyleSheets.push(styleSheet);
let currentSelector = "";

/** @param {Event} event */
function updateHighlight({ target }) {
  if (document.body.classList.contains("fm-dragging")) return;
  const element = target instanceof Element ? target.closest("[data-part]") : null;
  const names = `${element?.getAttribute("data-part") ?? ""} ${element?.getAttribute("data-related") ?? ""}`;
  const selectors = names.split(" ").filter(Boolean).map((name) => `[data-part~="${CSS.escape(name)}"]`);
  const selector = selectors.join(",");
  if (selector !== currentSelector) styleSheet.replaceSync(selector && `${selector} { --highlight: 1; }`);
  currentSelector = selector;
}

document.addEventListener("pointerover", updateHighlight);
document.addEventListener("focusin", updateHighlight);
