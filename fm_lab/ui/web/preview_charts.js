// @ts-check
/** The entry for a preview with charts. A dynamic import of Plotly would resolve only after Streamlit starts. */
import { setPlotModule } from "./chart_element.js";
import * as plot from "./plot.js";
import "./preview.js";

setPlotModule(plot); // the preview's elements are drawn in a microtask, after this
