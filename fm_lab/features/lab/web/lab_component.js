// @ts-check
/** The Streamlit component of /lab: it defines the page's custom elements, and downloads the student's code. */
import { collectSources, joinSources } from "./lab_client.js";
import { readField, STAGE_KEYS, storageEvents } from "./lab_storage.js";
import "./lab_workbench.js";

/** `<fm-lab-status stage number>`: the stage's number, or a mark once it has passed or uses the reference. */
class StatusElement extends HTMLElement {
  static observedAttributes = ["stage", "number", "data-passed-label"];

  attributeChangedCallback() {
    this.showStatus();
  }

  showStatus() {
    const stage = this.getAttribute("stage") ?? "";
    const status = readField(stage, "reference") ? "reference" : readField(stage, "passed") ? "passed" : "";
    const badge = document.createElement("i");
    badge.dataset.status = status;
    badge.textContent = { reference: "→", passed: "✓", "": this.getAttribute("number") }[status];
    badge.title = this.dataset[`${status}Label`] ?? "";
    this.replaceChildren(badge);
  }
}

customElements.define("fm-lab-status", StatusElement);

storageEvents.addEventListener("change", () => {
  for (const element of document.querySelectorAll("fm-lab-status")) /** @type {StatusElement} */ (element).showStatus();
});

async function downloadScript() {
  const ownSources = Object.fromEntries(STAGE_KEYS.map((stage) => [stage, readField(stage, "code") ?? ""]));
  // Without the server there are no reference solutions, but the student's own code can still be saved.
  const sources = await collectSources(STAGE_KEYS[STAGE_KEYS.length - 1]).catch(() => ownSources);
  const url = URL.createObjectURL(new Blob([joinSources(sources)], { type: "text/x-python" }));
  Object.assign(document.createElement("a"), { href: url, download: "my_fm.py" }).click();
  URL.revokeObjectURL(url);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches('.fm-lab-downloads [data-command="download"]')) downloadScript();
});

export default function mountComponent() {}
