// @ts-check
/** The component on every page: it configures the scene client, and installs the global event handlers. */
import { navigate } from "./address.js";
import { redrawCharts } from "./chart_element.js";
import "./controls.js";
import "./drag.js";
import "./glossary.js";
import "./highlight.js";
import "./presenter.js";
import { client, configurePage, setParameters } from "./scene_client.js";

// In the body, the style sheet follows Streamlit's, and so overrides them. No section is shown until it has loaded.
const styleLink = Object.assign(document.createElement("link"), {
  rel: "stylesheet",
  href: new URL("style.css", import.meta.url).href,
});
await new Promise((resolve) => {
  styleLink.onload = styleLink.onerror = resolve;
  document.body.append(styleLink);
});

let textColor = "";

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-page]");
  if (!(link instanceof HTMLAnchorElement) || !client || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  /** @type {HTMLElement | null} */ (link.closest("[popover]"))?.hidePopover();
  const target = new URL(link.href);
  if (target.pathname === location.pathname) {
    setParameters(Object.fromEntries(target.searchParams));
  } else {
    navigate(target, client.configuration.groupsByPage[link.dataset.page ?? ""]);
    document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  }
});

// The share dialog's content is built only while it is open.
document.addEventListener(
  "beforetoggle",
  (event) => {
    if (!(event.target instanceof Element) || event.target.id !== "fm-share") return;
    setParameters({ _share: event.newState === "open" ? location.origin + location.pathname : null });
  },
  { capture: true },
);

/** @param {{ data: import("./scene_client.js").PageConfiguration, parentElement: HTMLElement }} component */
export default function mountComponent({ data, parentElement }) {
  document.documentElement.lang = data.language;
  document.body.dataset.connectionLostText = data.connectionLostText;
  configurePage(data);
  // Streamlit calls a component again when the theme changes.
  const { color } = getComputedStyle(parentElement);
  if (color !== textColor) redrawCharts();
  textColor = color;
}
