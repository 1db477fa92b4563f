// @ts-check
/** `<fm-chart figure='…'>`: a Plotly figure. Plotly is loaded when the first one needs it. */
import { LazyElement } from "./lazy_element.js";
import { sceneEvents, setParameters } from "./scene_client.js";

/** @type {typeof import("./plot.js") | undefined} */
let plot;

/** @param {typeof import("./plot.js")} module */
export function setPlotModule(module) {
  plot = module;
}

function announceDraw() {
  sceneEvents.dispatchEvent(new Event("draw"));
}

class ChartElement extends LazyElement {
  static observedAttributes = ["figure"];
  /** @type {any} The element that Plotly extends. */
  #area;

  get isReady() {
    return plot !== undefined;
  }

  loadLibrary() {
    import("./plot.js").then(setPlotModule).then(() => this.invalidate());
  }

  connectedCallback() {
    this.invalidate();
  }

  disconnectedCallback() {
    this.#area?.release();
    this.#area = undefined;
  }

  async draw() {
    if (!plot) return;
    const area = (this.#area ??= plot.plotArea(this));
    const { template, ...figure } = plot.unpack(new TextEncoder().encode(this.getAttribute("figure") ?? ""), area);
    const { margin } = figure.layout;
    // An overlay is positioned in rem, so its figure's margins must scale with the root font size.
    const scale = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
    if (margin?.autoexpand === false) for (const side of "lrtb") margin[side] *= scale;
    await plot.draw(area, figure, template);
    area.removeAllListeners?.("plotly_afterplot");
    area.on?.("plotly_afterplot", announceDraw);
    announceDraw();
    area.removeAllListeners?.("plotly_click");
    const code = this.dataset.click;
    if (!code) return;
    area.on?.("plotly_click", (/** @type {{ points: { customdata?: unknown }[] }} */ { points: [{ customdata }] }) => {
      if (customdata !== undefined) setParameters({ [code]: String(customdata) });
    });
  }
}

customElements.define("fm-chart", ChartElement);

/** Redraw every chart, after a change of the theme or the font size. */
export function redrawCharts() {
  for (const chart of document.querySelectorAll("fm-chart")) if (chart instanceof ChartElement) chart.invalidate();
}
