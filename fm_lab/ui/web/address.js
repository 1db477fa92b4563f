// @ts-check
/** The address bar: the one store of a page's settings. Only this module writes it. */
import { omitTransient, SettingsStore } from "./settings_store.js";

/** @import { Query } from "./settings_store.js" */

// Browsers refuse history updates beyond about ten a second.
const MIN_WRITE_INTERVAL_MS = 125;
const STORAGE_KEY = "fm-lab.visited-settings";

let writeTimer = 0;
let lastWriteTime = -Infinity;
let isNotifyingStreamlit = false;
let streamlitSearch = location.search;

/** The current page's parameters. It is replaced on navigation. */
export let store = readAddress();

function readAddress() {
  return new SettingsStore(omitTransient(Object.fromEntries(new URLSearchParams(location.search))));
}

/**
 * @param {string} pathname
 * @param {Query} query
 */
function createUrl(pathname, query) {
  const url = new URL(pathname, location.origin);
  url.search = new URLSearchParams(omitTransient(query)).toString();
  return url;
}

export function writeAddress() {
  clearTimeout(writeTimer);
  const url = createUrl(location.pathname, store.query);
  if (url.search === location.search) return;
  history.replaceState(history.state, "", url);
  lastWriteTime = performance.now();
}

/** Write the address now, or as soon as the rate limit allows. */
export function scheduleAddressWrite() {
  clearTimeout(writeTimer);
  const delay = lastWriteTime + MIN_WRITE_INTERVAL_MS - performance.now();
  if (delay > 0) writeTimer = setTimeout(writeAddress, delay);
  else writeAddress();
}

/** Streamlit reads the address, and reruns the page that it names, on a `popstate` event. */
function notifyStreamlit() {
  streamlitSearch = location.search;
  isNotifyingStreamlit = true;
  dispatchEvent(new PopStateEvent("popstate"));
  isNotifyingStreamlit = false;
}

/** Rerun the page script, unless Streamlit already has the current address. */
export function rerunScript() {
  writeAddress();
  if (location.search !== streamlitSearch) notifyStreamlit();
}

/** @type {Record<string, Query>} The last parameters of each group of settings in this tab. */
const visitedSettings = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");

/** A write is a message to another process, which is too slow for each step of a drag. */
function persistVisitedSettings() {
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify(visitedSettings));
}

/**
 * Remember the current parameters for `navigate`.
 * @param {Record<string, string>} groupsByCode
 */
export function saveVisitedSettings(groupsByCode) {
  /** @type {Record<string, Query>} */
  const groups = Object.fromEntries(Object.values(groupsByCode).map((group) => [group, {}]));
  for (const [key, value] of Object.entries(omitTransient(store.query))) {
    const group = groups[groupsByCode[key.split(".")[0]]];
    if (group) group[key] = value;
  }
  Object.assign(visitedSettings, groups);
}

/**
 * Go to another page within the Streamlit session.
 * @param {URL} target Its parameters override the remembered ones.
 * @param {string[]} groups The groups of settings to restore.
 */
export function navigate(target, groups) {
  writeAddress();
  const query = Object.assign({}, ...groups.map((group) => visitedSettings[group]), Object.fromEntries(target.searchParams));
  history.pushState({}, "", createUrl(target.pathname, query));
  store = readAddress();
  notifyStreamlit();
}

addEventListener("popstate", () => {
  if (isNotifyingStreamlit) return;
  clearTimeout(writeTimer);
  store = readAddress();
  streamlitSearch = location.search;
});
addEventListener("beforeunload", writeAddress);
addEventListener("pagehide", persistVisitedSettings);
document.addEventListener("visibilitychange", persistVisitedSettings); // a phone may discard a hidden tab
