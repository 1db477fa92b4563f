// Loads Plotly once, and draws a figure in the page's own theme.
import "./plotly.js"; // defines window.Plotly

const CONFIG = { displayModeBar: false, typesetMath: false, showTips: false, doubleClick: "reset" };

// Figures name the theme's colours as "@ink", "@muted", "@grid", "@panel" and "@paper".
function themeOf(element) {
  const style = getComputedStyle(element);
  const variable = (name) => style.getPropertyValue(`--st-${name}`).trim();
  const ink = style.color.match(/[\d.]+/g).slice(0, 3).join(",");
  return {
    "@ink": `rgb(${ink})`,
    "@muted": `rgba(${ink},0.68)`,
    "@grid": `rgba(${ink},0.11)`,
    "@panel": variable("secondary-background-color"),
    "@paper": variable("background-color"),
    font: { family: variable("font"), size: 0.82 * parseFloat(style.fontSize), color: `rgb(${ink})` },
  };
}

// The data that charts.pack sent, with the theme's colours put in.
export function unpack(bytes, element) {
  const theme = themeOf(element);
  const json = new TextDecoder().decode(bytes);
  const colour = /(?<=(?:olor":|\d,|"#[\da-f]{6}",))"(@(?:ink|muted|grid|panel|paper))"/g;
  const data = JSON.parse(json.replace(colour, (_, name) => JSON.stringify(theme[name])));
  const axis = {
    gridcolor: theme["@grid"],
    zerolinecolor: theme["@muted"],
    linecolor: theme["@grid"],
    automargin: true,
    title: { standoff: 6 },
  };
  data.template = {
    layout: {
      font: theme.font,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 8, r: 8, t: 8, b: 8 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hoverlabel: { bgcolor: theme["@paper"], bordercolor: theme["@muted"], font: theme.font, namelength: -1 },
      // On a touch screen a drag must scroll the page.
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
    },
  };
  return data;
}

// A <div> to draw in, which follows its parent's width. Call its `release` when it is no longer needed.
export function plotArea(parent) {
  const area = parent.appendChild(document.createElement("div"));
  area.className = "fm-plot";
  const observer = new ResizeObserver(() => {
    if (area.layout && area.clientWidth && area.layout.width !== area.clientWidth) {
      Plotly.relayout(area, { width: area.clientWidth });
    }
  });
  observer.observe(area);
  area.release = () => {
    observer.disconnect();
    window.Plotly?.purge(area);
    area.remove();
  };
  return area;
}

export function draw(area, { data, layout }, template, config = {}) {
  const width = area.clientWidth || undefined;
  const height = (layout.height * parseFloat(getComputedStyle(document.documentElement).fontSize)) / 16; // grows with the type
  return Plotly.react(area, data, { uirevision: "kept", ...layout, width, height, template }, { ...CONFIG, ...config });
}
