// @ts-check
/** The elements and forms of class mode. `routing.py` describes the requests. */
import "./math_element.js";
import { morphHtml } from "./morph.js";

const REQUEST_TIMEOUT_MS = 60_000;
const RETRY_INTERVAL_SECONDS = 2;

/**
 * `<fm-live src="…">`: the content of a view, by default the document's own.
 * It refreshes after each command, and periodically while it contains `[data-refresh]` and the tab is visible.
 */
export class LiveElement extends HTMLElement {
  static observedAttributes = ["src"];
  #timer = 0;
  #latestRequestId = 0;

  connectedCallback() {
    this.#scheduleRefresh(this.#getInterval());
  }

  attributeChangedCallback() {
    this.#scheduleRefresh(0);
  }

  #getInterval() {
    const marker = this.querySelector(":scope > [data-refresh]");
    if (marker) return Number(marker.getAttribute("data-refresh"));
    return this.dataset.digest ? undefined : 0;
  }

  /** @param {number | undefined} seconds */
  #scheduleRefresh(seconds) {
    clearTimeout(this.#timer);
    if (seconds !== undefined) this.#timer = setTimeout(() => document.hidden || this.refresh(), seconds * 1000);
  }

  async refresh() {
    if (!this.isConnected) return;
    const requestId = ++this.#latestRequestId;
    const url = new URL(this.getAttribute("src") ?? location.href, location.href);
    url.searchParams.set("_digest", this.dataset.digest ?? "");
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
      const view = response.status === 204 ? undefined : await response.json();
      if (requestId !== this.#latestRequestId) return;
      if (view) this.#showView(view);
      this.#scheduleRefresh(this.#getInterval());
    } catch {
      this.#scheduleRefresh(RETRY_INTERVAL_SECONDS);
    }
  }

  /** @param {{ html: string, digest: string }} view */
  #showView({ html, digest }) {
    const openStates = [...this.querySelectorAll("details")].map((details) => ({ details, isOpen: details.open }));
    morphHtml(this, html);
    for (const { details, isOpen } of openStates) details.open = isOpen;
    this.dataset.digest = digest;
    this.dispatchEvent(new Event("update"));
  }
}

/** `<fm-time seconds="…">`: a Unix time in the browser's time zone, which it names. */
class TimeElement extends HTMLElement {
  static observedAttributes = ["seconds"];

  attributeChangedCallback() {
    const date = new Date(1000 * Number(this.getAttribute("seconds")));
    this.textContent = date.toLocaleString(document.documentElement.lang, {
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
      timeZoneName: "short",
    });
  }
}

customElements.define("fm-live", LiveElement);
customElements.define("fm-time", TimeElement);

function refreshViews() {
  const views = /** @type {NodeListOf<LiveElement>} */ (document.querySelectorAll("fm-live"));
  return Promise.all([...views].map((view) => view.refresh()));
}

/**
 * @param {string} url
 * @param {URLSearchParams} fields
 * @returns {Promise<{ message?: string, location?: string }>} `message` is HTML.
 */
export async function sendCommand(url, fields) {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  return (await fetch(url, { method: "POST", body: fields, headers: { "X-FM-Lab": "1" }, signal })).json();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
function collectFields(form, submitter) {
  const fields = new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
  for (const input of form.querySelectorAll("input")) {
    if (input.type === "datetime-local") fields.set(input.name, String(Math.floor(Date.parse(input.value) / 1000)));
  }
  return fields;
}

/**
 * Send a form, which keeps its text whatever the outcome.
 * `data-module` names a module whose default export adds fields first, or throws an error for the user.
 * @param {HTMLFormElement} form
 * @param {URLSearchParams} fields
 */
async function submitForm(form, fields) {
  const output = /** @type {Element} */ (form.querySelector("fm-message"));
  output.textContent = "";
  let failureText;
  try {
    if (form.dataset.module) await (await import(`./${form.dataset.module}.js`)).default(form, fields);
    failureText = form.dataset.offlineText;
    const response = await sendCommand(form.action, fields);
    output.innerHTML = response.message ?? "";
    if (response.location) location.assign(response.location);
    else await refreshViews();
  } catch (error) {
    output.textContent = failureText ?? (error instanceof Error ? error.message : String(error));
  }
}

/** @type {WeakSet<HTMLFormElement>} */
const busyForms = new WeakSet();

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.dataset.command)) return;
  event.preventDefault();
  if (busyForms.has(form) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  busyForms.add(form);
  form.ariaBusy = "true";
  await submitForm(form, collectFields(form, event.submitter));
  form.ariaBusy = null;
  busyForms.delete(form);
});

document.addEventListener("visibilitychange", () => document.hidden || refreshViews());
