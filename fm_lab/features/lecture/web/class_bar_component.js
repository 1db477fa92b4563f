// @ts-check
/** The class bar on a page of the lesson. It sends the teacher's address, and applies it for a student who follows. */
import { navigate, store } from "./address.js";
import { LiveElement, sendCommand } from "./class_client.js";
import { client, sceneEvents, setParameters } from "./scene_client.js";
import { omitTransient } from "./settings_store.js";

const LEAD_INTERVAL_MS = 400;
const FOLLOWING_KEY = "fm-lab.following";
const OWN_SETTINGS = ["lang", "present"];

const bar = new LiveElement();
bar.className = "fm-scene fm-class-bar";
let sentLocation = "";
let followedUrl = "";

function getLocationFields() {
  return { page: client?.configuration.page ?? "", query: String(new URLSearchParams(omitTransient(store.query))) };
}

bar.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of Object.entries(getLocationFields())) formData.set(name, value);
});

/** Send the address if it has changed. Requests never overlap, so the server keeps the newest. */
async function sendLocation() {
  const form = bar.querySelector('[data-command="lead"]:has([aria-pressed="true"])');
  const fields = new URLSearchParams({ ...getLocationFields(), step: "move" });
  if (form instanceof HTMLFormElement && client?.isActive && !document.hidden && String(fields) !== sentLocation) {
    const isSent = await sendCommand(form.action, fields).then(({ message }) => !message, () => false);
    if (isSent) sentLocation = String(fields);
  }
  setTimeout(sendLocation, LEAD_INTERVAL_MS);
}

/** Go to the teacher's address when it changes. In between, the student is free to explore. */
function followTeacher() {
  const button = bar.querySelector("[data-follow]");
  if (!(button instanceof HTMLElement)) return;
  const isFollowing = sessionStorage.getItem(FOLLOWING_KEY) !== null;
  const { follow = "", followPage } = button.dataset;
  button.ariaPressed = String(isFollowing);
  if (!isFollowing || follow === followedUrl || !client?.isActive) return;
  followedUrl = follow;
  const target = new URL(follow, location.origin);
  for (const code of OWN_SETTINGS) if (code in store.query) target.searchParams.set(code, store.query[code]);
  if (followPage === client.configuration.page) {
    const removals = Object.keys(omitTransient(store.query)).map((code) => [code, null]);
    setParameters({ ...Object.fromEntries(removals), ...Object.fromEntries(target.searchParams) });
  } else {
    navigate(target, []);
  }
}

bar.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element && target.closest("[data-follow]"))) return;
  if (sessionStorage.getItem(FOLLOWING_KEY) === null) sessionStorage.setItem(FOLLOWING_KEY, "1");
  else sessionStorage.removeItem(FOLLOWING_KEY);
  followedUrl = "";
  followTeacher();
});
bar.addEventListener("update", followTeacher);
sceneEvents.addEventListener("configure", followTeacher);
document.addEventListener("visibilitychange", () => (sentLocation = ""));
sendLocation();

/** @param {{ data: { url: string }, parentElement: HTMLElement }} component */
export default function mountComponent({ data, parentElement }) {
  if (bar.parentElement !== parentElement) parentElement.append(bar);
  if (bar.getAttribute("src") !== data.url) bar.setAttribute("src", data.url);
}
