// Things that lie over a chart, at places that Python gives in the chart's own units.
import { send } from "./channel.js";
import { range } from "./controls.js";
import { fill, make, paint, set } from "./elements.js";
import { mark } from "./things.js";

const LEAST_DRAG_PIXELS = 3;
const KEY_PIXELS = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const toPixel = (axis, value) => axis._offset + axis.c2p(value);
const fromPixel = (axis, pixel) =>
  axis.p2c(Math.min(Math.max(pixel - axis._offset, 0), axis._length));

function axesOf(chart, { axes = "" }) {
  return [chart.plot._fullLayout[`xaxis${axes}`], chart.plot._fullLayout[`yaxis${axes}`]];
}

function valuesAt(chart, thing, pixels) {
  const [x, y] = axesOf(chart, thing).map((axis, index) => fromPixel(axis, pixels[index]));
  return { x, y };
}

function pixelsOf(chart, { clientX, clientY }) {
  const { left, top } = chart.plot.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

// All reports of one gesture carry its number, so that Python can make them one step of Undo.
function makeDraggable(chart, element) {
  let gesture = null;
  const report = (pixels, isLive) => {
    const { name, value } = element.thing.drag;
    const where = valuesAt(chart, element.thing, pixels);
    send(name, { ...value, ...where, gesture: gesture.number }, { isLive });
  };
  const end = () => {
    if (gesture?.pixels) report(gesture.pixels, false);
    gesture = null;
    chart.hold(false);
  };
  element.onpointerdown = (event) => {
    if (!element.thing.drag || event.button) return;
    element.setPointerCapture(event.pointerId);
    gesture = { number: Date.now(), start: pixelsOf(chart, event) };
    element.wasDragged = false;
  };
  element.onpointermove = (event) => {
    if (!gesture?.start) return;
    const pixels = pixelsOf(chart, event);
    const distance = Math.hypot(...pixels.map((pixel, index) => pixel - gesture.start[index]));
    element.wasDragged ||= distance > LEAST_DRAG_PIXELS;
    if (!element.wasDragged) return;
    chart.hold(true);
    gesture.pixels = pixels;
    report(pixels, true);
  };
  element.onpointerup = element.onpointercancel = end;
  element.onkeyup = () => gesture && !gesture.start && end();
  element.onkeydown = (event) => {
    const { drag, nudge, remove } = element.thing;
    const arrow = ARROWS[event.key];
    if (remove && ["Delete", "Backspace"].includes(event.key)) send(...remove);
    else if (arrow && nudge) send(nudge, arrow[0] - arrow[1], { isStep: true });
    else if (arrow && drag) {
      gesture ??= { number: Date.now(), pixels: element.pixels };
      chart.hold(true);
      gesture.pixels = gesture.pixels.map((pixel, index) => pixel + KEY_PIXELS * arrow[index]);
      report(gesture.pixels, true);
    } else return;
    event.preventDefault();
  };
}

function create(chart, thing) {
  const element = make("div", chart.layer, `handle ${thing.shape}`);
  if (thing.slider) element.input = range(element);
  else if (thing.shape === "point" || thing.drag) makeDraggable(chart, element);
  return element;
}

function place(chart, element, thing) {
  const [across, up] = axesOf(chart, thing);
  const span = (axis, values) =>
    (values ?? axis.range.map(axis.r2c)).map((each) => toPixel(axis, each));
  const [xs, ys] = [span(across, thing.x), span(up, thing.y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const pixels = (value) => `${value.toFixed(1)}px`;
  element.pixels = [left, top];
  paint(element, {
    left: pixels(left),
    top: pixels(top),
    width: pixels(Math.max(...xs) - left),
    height: pixels(Math.max(...ys) - top),
  });
}

export function drawHandles(chart, things) {
  const clickable = things.filter(({ click }) => click);
  const tabStop = clickable.find(({ isSelected }) => isSelected) ?? clickable[0];
  const update = (element, thing) => {
    place(chart, element, thing);
    mark(element, thing, thing === tabStop);
    element.input?.update(thing.slider);
    element.classList.toggle("draggable", !!thing.drag);
    if (!thing.label) return;
    set(element, { role: thing.nudge ? "slider" : "button", ariaLabel: thing.label });
    set(element, { title: thing.hint ?? thing.label, ...thing.aria });
  };
  fill(
    chart.layer,
    things,
    ({ key }) => key,
    (thing) => create(chart, thing),
    update,
  );
}

export function reportDoubleClick(chart, event, name) {
  if (name && !event.target.thing?.label) send(name, valuesAt(chart, {}, pixelsOf(chart, event)));
}
