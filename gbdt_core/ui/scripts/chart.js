// Draws a Plotly figure in the page's theme, with its handles on top.
import { send } from "./channel.js";
import { make, paint, set } from "./elements.js";
import { drawHandles, reportDoubleClick } from "./handles.js";
import { restack, withCorners } from "./shapes.js";
import { light } from "./things.js";

let plotly;
const loadPlotly = (address) => {
  plotly ??= new Promise((resolve, onerror) => {
    const onload = () => resolve(window.Plotly);
    Object.assign(make("script", document.head), { src: address, onload, onerror });
  });
  return plotly;
};

// Plotly redraws everything for a template that is another object, even an equal one.
const templates = new Map();
function template(font) {
  const line = "rgba(127,138,156,0.22)";
  const axis = { gridcolor: line, zerolinecolor: "rgba(127,138,156,0.6)", ticklabelstandoff: 3 };
  const clear = "rgba(0,0,0,0)";
  const axes = { xaxis: { ...axis, showgrid: false }, yaxis: axis };
  const layout = { font, paper_bgcolor: clear, plot_bgcolor: clear, ...axes };
  const key = JSON.stringify(font);
  if (!templates.has(key)) templates.set(key, { layout });
  return templates.get(key);
}

export function chart(element, _, page) {
  const self = { plot: make("div", element, "plot"), layer: make("div", element, "handles") };
  let spec;
  let drawn;
  let size = {}; // Asking the element would make the browser lay the page out first.
  let heldRanges = null;
  let isInSight = true;

  const draw = async () => {
    const Plotly = await loadPlotly(page.plotly);
    const { width, height } = size;
    const { data, layout, things } = spec.figure;
    // Out of sight it can wait, unless it has things, which the keyboard and screen readers reach.
    if (!width || (drawn && !isInSight && !things)) return;
    const { shapes = [], ...frame } = { ...layout, width, height };
    for (const [name, range] of heldRanges ?? []) frame[name] = { ...frame[name], range };
    // While this stays the same, Plotly redraws only the shapes that have changed.
    const datarevision = JSON.stringify([data, frame, page.font]);
    const wanted = {
      datarevision,
      shapes: JSON.stringify(shapes),
      config: JSON.stringify(spec.config),
    };
    if (Object.keys(wanted).some((part) => wanted[part] !== drawn?.[part])) {
      const isFirst = !drawn;
      // Given a config, even the same one, Plotly makes the browser lay the page out.
      const config = wanted.config === drawn?.config ? undefined : spec.config;
      drawn = wanted;
      const [traces, whole] = JSON.parse(datarevision); // Copies, since Plotly writes into them.
      Object.assign(whole, { datarevision, template: template(page.font) });
      whole.shapes = shapes.map((shape) => withCorners(shape, frame));
      await Plotly.react(self.plot, traces, whole, config);
      restack(self.plot);
      if (isFirst) self.plot.on("plotly_click", onPlotClick);
    }
    drawHandles(self, things ?? []);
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
  const setSight = (isSeen) => {
    isInSight = isSeen;
    if (isSeen) draw();
  };
  const scrolling = new IntersectionObserver((changes) => setSight(changes.at(-1).isIntersecting));
  scrolling.observe(element);
  const onPrint = () => setSight(true);
  window.addEventListener("beforeprint", onPrint);
  element.release = () => {
    resizing.disconnect();
    scrolling.disconnect();
    window.removeEventListener("beforeprint", onPrint);
    if (drawn) window.Plotly.purge(self.plot);
  };
  return (given) => {
    spec = given;
    set(element, { role: "group", ariaLabel: spec.label });
    paint(element, { "--height": `${spec.figure.layout.height}px` });
    draw();
  };
}
