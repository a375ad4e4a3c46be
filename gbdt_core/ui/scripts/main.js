// Draws what Python describes. Every number and every word comes from there: see controls/live.py.
import { chart } from "./chart.js";
import { button, number, play, select, slider } from "./controls.js";
import { fill, make, paint, set } from "./elements.js";
import { connect } from "./tab.js";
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

const KINDS = { group, text, chart, table, slider, number, select, button, play };

export function render({ data, parentElement, setTriggerValue }) {
  page.plotly = data.plotly;
  if (data.tab) return connect(data.tab, setTriggerValue);
  const root = parentElement.querySelector(".live") ?? make("div", parentElement, "live");
  root.draw ??= group(root);
  // A moment later, so that the next input is on its way while this answer is drawn.
  clearTimeout(root.timer);
  root.timer = setTimeout(() => root.draw({ children: [JSON.parse(data.spec)] }));
  return () => root.release();
}
