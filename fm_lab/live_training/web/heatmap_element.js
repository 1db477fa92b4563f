// @ts-check
/** `<fm-heatmap values="…">`: a square matrix on a canvas, one pixel for each cell. See `heatmap.py`. */

const MISSING_VALUE = -32768;
const UNITS_PER_VALUE = 1000;
const NEGATIVE_COLOR = [232, 132, 58]; // the ends of colors.DIVERGING_SCALE
const POSITIVE_COLOR = [77, 155, 230];

class HeatmapElement extends HTMLElement {
  static observedAttributes = ["values"];
  #canvas = document.createElement("canvas");
  #values = new Int16Array();

  connectedCallback() {
    this.replaceChildren(this.#canvas);
    this.#canvas.onpointermove = ({ offsetX, offsetY }) => {
      const { width, clientWidth } = this.#canvas;
      const [column, row] = [offsetX, offsetY].map((offset) => Math.floor((offset * width) / clientWidth));
      const value = this.#values[row * width + column] ?? MISSING_VALUE;
      this.#canvas.title = value === MISSING_VALUE ? "" : (value / UNITS_PER_VALUE).toFixed(2);
    };
    this.attributeChangedCallback();
  }

  attributeChangedCallback() {
    if (!this.isConnected) return;
    const bytes = Uint8Array.from(atob(this.getAttribute("values") ?? ""), (letter) => letter.charCodeAt(0));
    this.#values = new Int16Array(bytes.buffer);
    const size = Math.sqrt(this.#values.length);
    const image = new ImageData(size, size);
    this.#values.forEach((value, index) => {
      if (value === MISSING_VALUE) return;
      const intensity = (value / UNITS_PER_VALUE - Number(this.dataset.center)) / Number(this.dataset.limit);
      image.data.set([...(intensity < 0 ? NEGATIVE_COLOR : POSITIVE_COLOR), 255 * Math.abs(intensity)], 4 * index);
    });
    if (this.#canvas.width !== size || this.#canvas.height !== size) Object.assign(this.#canvas, { width: size, height: size });
    this.#canvas.getContext("2d")?.putImageData(image, 0, 0);
  }
}

customElements.define("fm-heatmap", HeatmapElement);
