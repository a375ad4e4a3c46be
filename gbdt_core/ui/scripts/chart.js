// Draws a Plotly figure in the page's theme, with its handles on top.
import { send } from "./channel.js";
import { make, paint, set } from "./elements.js";
import { drawHandles, reportDoubleClick } from "./handles.js";
import { light } from "./things.js";

let plotly;
const loadPlotly = (address) => {
  plotly ??= new Promise((resolve, onerror) => {
    const onload = () => resolve(window.Plotly);
    Object.assign(make("script", document.head), { src: address, onload, onerror });
  });
  return plotly;
};

function template(element) {
  const { color, fontFamily: family } = getComputedStyle(element);
  const line = "rgba(127,138,156,0.22)";
  const axis = { gridcolor: line, zerolinecolor: "rgba(127,138,156,0.6)", ticklabelstandoff: 3 };
  const clear = "rgba(0,0,0,0)";
  const axes = { xaxis: { ...axis, showgrid: false }, yaxis: axis };
  return {
    layout: { font: { color, family }, paper_bgcolor: clear, plot_bgcolor: clear, ...axes },
  };
}

export function chart(element, _, page) {
  const self = { plot: make("div", element, "plot"), layer: make("div", element, "handles") };
  let spec;
  let drawn;
  let size = {}; // Asking the element would make the browser lay the page out first.
  let heldRanges = null;

  const draw = async () => {
    const Plotly = await loadPlotly(page.plotly);
    const { width, height } = size;
    if (!width) return;
    const { data, layout, things = [] } = spec.figure;
    const whole = { ...layout, width, height, template: template(element) };
    for (const [name, range] of heldRanges ?? []) whole[name] = { ...whole[name], range };
    const wanted = JSON.stringify([data, whole, spec.config]);
    if (wanted !== drawn) {
      const isFirst = !drawn;
      drawn = wanted;
      await Plotly.react(self.plot, ...JSON.parse(wanted));
      if (isFirst) self.plot.on("plotly_click", onPlotClick);
    }
    drawHandles(self, things);
    light();
  };
  const onPlotClick = ({ points }) => {
    if (spec.name && points[0].customdata !== undefined) send(spec.name, points[0].customdata);
  };
  // Axes that followed a dragged point would run away under the hand.
  self.hold = (isHeld) => {
    const axes = Object.entries(self.plot.layout).filter(([name]) => /^[xy]axis$/.test(name));
    const wasHeld = !!heldRanges;
    heldRanges = isHeld
      ? (heldRanges ?? axes.map(([name, { range }]) => [name, [...range]]))
      : null;
    if (wasHeld && !isHeld) draw();
  };
  element.ondblclick = (event) => reportDoubleClick(self, event, spec.figure.doubleClick);
  const resizing = new ResizeObserver(([{ contentRect }]) => {
    size = contentRect;
    draw();
  });
  resizing.observe(element);
  element.release = () => {
    resizing.disconnect();
    if (drawn) window.Plotly.purge(self.plot);
  };
  return (given) => {
    spec = given;
    set(element, { role: "group", ariaLabel: spec.label });
    paint(element, { "--height": `${spec.figure.layout.height}px` });
    draw();
  };
}
