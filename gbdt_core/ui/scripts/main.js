// Draws what Python describes. Every number and every word comes from there: see controls/live.py.
import { drawSoon } from "./channel.js";
import { chart } from "./chart.js";
import { button, number, play, select, slider } from "./controls.js";
import { fill, make, paint, set } from "./elements.js";
import { connect, connectStage } from "./tab.js";
import { table } from "./table.js";

const page = {};

function text(element) {
  const write = (span, [words, colour, mark = ""]) => {
    set(span, { textContent: words, className: mark });
    paint(span, { "--colour": colour });
  };
  return ({ parts, role = null, level = null }) => {
    set(element, { role, ariaLevel: level });
    fill(
      element,
      parts,
      (_, index) => index,
      () => make("span", element),
      write,
    );
  };
}

function group(element) {
  const create = (spec) => {
    const child = make("div", element, `${spec.kind} ${spec.look ?? ""}`);
    child.draw = KINDS[spec.kind](child, spec, page);
    return child;
  };
  const keyOf = ({ kind, look, name }, index) => `${kind} ${look} ${name ?? index}`;
  element.release = () => fill(element, [], keyOf);
  return ({ children }) =>
    fill(element, children, keyOf, create, (child, spec) => child.draw(spec));
}

// A group that knows how far down the page it starts, so that it can fit the rest of the window.
function footer(element) {
  const draw = group(element);
  const { release } = element;
  const whole = element.closest(".block-container");
  const measure = () => {
    const top = element.getBoundingClientRect().top - whole.getBoundingClientRect().top;
    paint(element, { "--top": `${Math.round(top)}px` });
  };
  const resizing = new ResizeObserver(() => requestAnimationFrame(measure));
  resizing.observe(whole);
  element.release = () => {
    resizing.disconnect();
    release();
  };
  return draw;
}

const KINDS = { group, footer, text, chart, table, slider, number, select, button, play };

export function render({ data, parentElement, setTriggerValue }) {
  page.plotly = data.plotly;
  if (data.stageInputs) return connectStage(data, setTriggerValue);
  if (data.tab) return connect(data.tab, setTriggerValue);
  const root = parentElement.querySelector(".live") ?? make("div", parentElement, "live");
  root.draw ??= group(root);
  root.waiting = data.spec;
  drawSoon(() => {
    if (!root.waiting) return;
    // Asked after a change to the page, this would make the browser lay it out an extra time.
    const { color, fontFamily: family } = getComputedStyle(root);
    page.font = { color, family };
    root.draw({ children: [JSON.parse(root.waiting)] });
    root.waiting = null;
  });
  return () => {
    root.waiting = null;
    root.release();
  };
}
