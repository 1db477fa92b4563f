// @ts-check
/** Shows the document's inert preview of the first screen, until Streamlit has mounted the same sections. */
import "./chart_element.js";
import "./math_element.js";
import { sceneEvents } from "./scene_client.js";

const FAILURE_CHECK_INTERVAL_MS = 500;
const FAILURE_SELECTOR = '[data-testid="stException"], [data-testid="stDialog"]';

const template = /** @type {HTMLTemplateElement} */ (document.getElementById("fm-preview"));
/** @type {string[]} */
const sectionIds = JSON.parse(template.dataset.sections ?? "[]");
const host = document.body.appendChild(document.createElement("div"));
host.id = "fm-preview-host";

// A closed shadow root keeps the copy's ids and radio groups apart from those of the real sections.
const shadowRoot = host.attachShadow({ mode: "closed" });
for (const { href, cssRules } of document.styleSheets) {
  if (!href) continue;
  const sheet = new CSSStyleSheet({ baseURL: href });
  sheet.replaceSync([...cssRules].map((rule) => (rule instanceof CSSFontFaceRule ? "" : rule.cssText)).join(""));
  shadowRoot.adoptedStyleSheets.push(sheet);
}
document.getElementById("fm-preview-style")?.remove(); // shell_component.js adds it after Streamlit's styles
shadowRoot.append(template.content);
template.remove();

const failureTimer = setInterval(() => {
  if (document.querySelector(FAILURE_SELECTOR)) removePreview();
}, FAILURE_CHECK_INTERVAL_MS);

function removePreview() {
  host.remove();
  clearInterval(failureTimer);
  sceneEvents.removeEventListener("update", removeIfReplaced);
}

function removeIfReplaced() {
  if (sectionIds.every((id) => document.querySelector(`[data-section="${id}"]`))) removePreview();
}

sceneEvents.addEventListener("update", removeIfReplaced);
addEventListener("popstate", removePreview, { once: true });
