// @ts-check
/** The Streamlit component behind `render_section`, `render_html` and `request_changes`. */
import { store } from "./address.js";
import "./chart_element.js";
import "./math_element.js";
import { morphHtml, resetControls } from "./morph.js";
import { client, sceneEvents, setParameters } from "./scene_client.js";
import { omitTransient, SettingsStore } from "./settings_store.js";

/** @import { Changes, Query } from "./settings_store.js" */
/**
 * @typedef {object} ComponentData
 * @property {string} page
 * @property {Query} query The parameters from which the server built `html`.
 * @property {string} html
 * @property {string} [name] The name of a section of the scene.
 * @property {string} digest
 * @property {string} id The identifier of a `request_changes` call.
 * @property {Changes} [changes]
 * @property {boolean} [ifUnchanged] Whether `changes` apply only while the address equals `query`.
 */

const appliedRequestIds = new Set();

/** @param {{ data: Uint8Array, parentElement: HTMLElement }} component */
export default function mountComponent({ data, parentElement }) {
  /** @type {ComponentData} */
  const content = JSON.parse(new TextDecoder().decode(data));
  const show = () => {
    if (!client?.isActive || client.configuration.page !== content.page) return;
    sceneEvents.removeEventListener("configure", show);
    if (!content.changes) showHtml(parentElement, content, client);
    else if (!content.ifUnchanged || matchesAddress(content.query)) applyRequestedChanges(content.id, content.changes);
  };
  sceneEvents.addEventListener("configure", show); // the shell component may mount after this one
  show();
  return () => sceneEvents.removeEventListener("configure", show);
}

/** @param {Query} query */
function matchesAddress(query) {
  return new SettingsStore(omitTransient(store.query)).matches(query);
}

/**
 * @param {string} id
 * @param {Changes} changes
 */
function applyRequestedChanges(id, changes) {
  if (!appliedRequestIds.has(id)) setParameters(changes);
  appliedRequestIds.add(id);
}

/**
 * @param {HTMLElement} parent
 * @param {ComponentData} content
 * @param {NonNullable<typeof client>} sceneClient
 */
function showHtml(parent, { page, query, html, name, digest }, sceneClient) {
  const element = parent.querySelector(":scope > .fm-scene") ?? parent.appendChild(document.createElement("div"));
  element.className = "fm-scene";
  if (name) {
    // The user may have changed a setting since this run started. The route then has the newer version.
    const isCurrent = store.matches(query);
    element.setAttribute("data-section", `${page}/${name}`);
    sceneClient.showSection(name, (!isCurrent && sceneClient.sections.get(name)) || { html, digest });
    if (isCurrent) resetControls(element);
    else sceneClient.refresh();
    sceneClient.schedulePoll();
  } else {
    morphHtml(element, html);
    if (matchesAddress(query)) resetControls(element);
  }
  sceneEvents.dispatchEvent(new Event("update"));
}
