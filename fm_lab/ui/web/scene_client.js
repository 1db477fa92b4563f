// @ts-check
/** Keeps the page's sections equal to the address, with at most one scene request in flight. */
import { rerunScript, saveVisitedSettings, scheduleAddressWrite, store } from "./address.js";
import { isDragInProgress, listOffscreenSections } from "./drag_visibility.js";
import { morphHtml, resetControls } from "./morph.js";

/** @import { Changes, Query, SettingsStore } from "./settings_store.js" */
/**
 * @typedef {object} PageConfiguration What `shell.py` sends.
 * @property {string} page
 * @property {string} language
 * @property {boolean} rerunsOnChange
 * @property {string} sceneUrl
 * @property {Record<string, string>} groupsByCode
 * @property {Record<string, string[]>} groupsByPage
 * @property {string} connectionLostText
 */
/** @typedef {{ html: string, digest: string }} Section */
/** @typedef {{ query: Query, errors: Record<string, string>, sections: Record<string, Section> }} SceneResponse */

const POLL_INTERVAL_MS = 250;
const RETRY_INTERVAL_MS = 1000;
const REQUEST_TIMEOUT_MS = 10_000;
const RERUN_DELAY_MS = 60;
const CONTINUATION_MS = 200; // a request this soon after a response is part of a drag or a playback

/**
 * Events: "change" when the store has changed, "update" when the DOM has, "draw" when a chart has,
 * and "response" with the validation errors as its detail.
 */
export const sceneEvents = new EventTarget();

class SceneClient {
  /** @type {string[]} */
  actions = [];
  /** @type {Map<string, Section>} The newest known version of each section. */
  sections = new Map();
  isBusy = false;
  #isStale = false;
  #pollTimer = 0;
  #rerunTimer = 0;
  #hasDeferredSections = false;
  #responseTime = -Infinity;

  /**
   * @param {PageConfiguration} configuration
   * @param {SettingsStore} pageStore
   */
  constructor(configuration, pageStore) {
    this.configuration = configuration;
    this.store = pageStore;
  }

  /** False once the user has navigated away. */
  get isActive() {
    return this.store === store;
  }

  async refresh() {
    this.#isStale = true;
    if (this.isBusy) return;
    this.isBusy = true;
    clearTimeout(this.#rerunTimer);
    document.body.dataset.sceneState = "busy";
    while (this.isActive && (this.#isStale || this.actions.length)) {
      this.#isStale = false;
      const response = await this.#fetchScene();
      if (response && this.isActive) this.#applyResponse(response);
    }
    this.isBusy = false;
    this.#rerunTimer = this.#hasDeferredSections
      ? setTimeout(() => this.#fetchDeferredSections(), CONTINUATION_MS)
      : setTimeout(() => this.#finishUpdate(), RERUN_DELAY_MS);
  }

  #fetchDeferredSections() {
    this.#hasDeferredSections = false;
    this.#responseTime = -Infinity;
    this.refresh();
  }

  #finishUpdate() {
    const { language, rerunsOnChange } = this.configuration;
    if (this.isActive && (rerunsOnChange || (this.store.query.lang ?? language) !== language)) rerunScript();
    if (!client?.isBusy) delete document.body.dataset.sceneState;
  }

  /** @returns {Promise<SceneResponse | undefined>} Undefined if the request failed. */
  async #fetchScene() {
    const isContinued = performance.now() - this.#responseTime < CONTINUATION_MS;
    const deferredNames = isContinued && isDragInProgress && !this.actions.length ? listOffscreenSections() : [];
    this.#hasDeferredSections = deferredNames.length > 0;
    const parameters = new URLSearchParams({
      ...this.store.beginRequest(),
      _locale: navigator.language,
      _digests: [...this.sections].map(([name, { digest }]) => `${name}:${digest}`).join("."),
      ...(this.actions.length ? { _action: this.actions[0] } : {}),
      ...(isContinued ? { _continued: "1", _deferred: deferredNames.join(".") } : {}),
    });
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    try {
      const response = await fetch(`${this.configuration.sceneUrl}?${parameters}`, { signal, priority: "high" });
      // Retrying would repeat an error of the application itself, but may get past a proxy's.
      if (response.status > 500) throw new Error(response.statusText);
      const scene = response.ok ? await response.json() : undefined;
      this.#responseTime = performance.now();
      if (parameters.has("_action")) this.actions.shift();
      if (!scene) reportError(new Error(`The scene request failed with status ${response.status}`));
      return scene;
    } catch {
      this.#isStale = true;
      await new Promise((resolve) => setTimeout(resolve, RETRY_INTERVAL_MS));
      return undefined;
    }
  }

  /** @param {SceneResponse} response */
  #applyResponse({ query, errors, sections }) {
    this.store.confirm(query);
    publishChange();
    for (const [name, section] of Object.entries(sections)) this.showSection(name, section);
    if (this.store.isConfirmed) document.querySelectorAll("[data-section]").forEach(resetControls);
    sceneEvents.dispatchEvent(new CustomEvent("response", { detail: errors }));
    sceneEvents.dispatchEvent(new Event("update"));
    this.schedulePoll();
  }

  /**
   * @param {string} name
   * @param {Section} section
   */
  showSection(name, section) {
    this.sections.set(name, section);
    const element = document.querySelector(`[data-section="${this.configuration.page}/${name}"]`);
    if (element) morphHtml(element, section.html);
  }

  /** Request the scene again while a section waits for a background job, unless the tab is hidden. */
  schedulePoll() {
    clearTimeout(this.#pollTimer);
    if (document.querySelector("[data-section] [data-poll]")) {
      this.#pollTimer = setTimeout(() => this.isActive && !document.hidden && this.refresh(), POLL_INTERVAL_MS);
    }
  }
}

/** @type {SceneClient | undefined} */
export let client;
/** @type {PageConfiguration | undefined} */
let latestConfiguration;

// If the user returns before the next page has been drawn, Streamlit does not call the shell component again.
addEventListener("popstate", () => {
  if (client?.isActive || !latestConfiguration) return;
  configurePage(latestConfiguration);
  if (client?.isActive) client.refresh();
});
document.addEventListener("visibilitychange", () => client?.schedulePoll());

/** @param {PageConfiguration} configuration */
export function configurePage(configuration) {
  latestConfiguration = configuration;
  // A run for the previous page can arrive after the user has navigated.
  const pageName = location.pathname.replace(/\/$/, "").split("/").at(-1) ?? "";
  const addressedPage = pageName in configuration.groupsByPage ? pageName : Object.keys(configuration.groupsByPage)[0];
  if (addressedPage !== configuration.page) return;
  if (client?.isActive) client.configuration = configuration;
  else client = new SceneClient(configuration, store);
  publishChange();
  sceneEvents.dispatchEvent(new Event("configure"));
}

function publishChange() {
  scheduleAddressWrite();
  if (client) saveVisitedSettings(client.configuration.groupsByCode);
  sceneEvents.dispatchEvent(new Event("change"));
}

/**
 * Change query parameters. The address changes at once, and the sections follow.
 * @param {Changes} changes
 */
export function setParameters(changes) {
  if (!client?.isActive) return;
  store.update(changes);
  client.refresh(); // first, so that the server works while the browser writes the address
  publishChange();
}

/**
 * Queue one of the scene's actions.
 * @param {string} name
 */
export function runAction(name) {
  if (!client?.isActive) return;
  client.actions.push(name);
  client.refresh();
}
