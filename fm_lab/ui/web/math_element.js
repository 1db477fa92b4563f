// @ts-check
/** `<fm-math tex="…" display>`: a formula typeset by KaTeX. */
// @ts-expect-error The server provides this module from Streamlit's own files.
import katex from "./katex.js";
import { LazyElement } from "./lazy_element.js";

// Streamlit ships the module of KaTeX 0.18 with the style sheet of 0.16, whose class names lack this prefix.
const NEW_CLASS_PREFIX = /\bkatex-(?!display|html|mathml|error)/g;
const OPTIONS = {
  throwOnError: false,
  strict: false,
  trust: (/** @type {{ command: string }} */ { command }) => command === "\\htmlData",
};

class MathElement extends LazyElement {
  static observedAttributes = ["tex", "display"];

  draw() {
    // KaTeX's own display mode never wraps, so a long formula would be clipped on a phone.
    const style = this.hasAttribute("display") ? "\\displaystyle " : "";
    this.innerHTML = katex.renderToString(style + this.getAttribute("tex"), OPTIONS).replace(NEW_CLASS_PREFIX, "");
  }
}

customElements.define("fm-math", MathElement);
