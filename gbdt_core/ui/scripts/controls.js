// Sliders, number boxes, lists and buttons. Each shows its own value until Python has caught up.
import { isAhead, send, whenApplied } from "./channel.js";
import { fill, make, set } from "./elements.js";

const isCalm = matchMedia("(prefers-reduced-motion: reduce)");

// A range input that moves over `stops`, each with its text.
export function range(parent, onMove = () => {}) {
  const input = Object.assign(make("input", parent), { type: "range" });
  const show = () => {
    const { stops, texts } = input.spec;
    const text = texts?.[input.value] ?? `${stops[input.value]}`;
    set(input, { ariaValueNow: `${stops[input.value]}`, ariaValueText: text });
    input.style.setProperty("--share", input.value / (stops.length - 1 || 1));
    onMove(text, stops[input.value]);
  };
  const report = (isLive) => {
    show();
    input.isUnsettled = isLive;
    send(input.spec.name, input.spec.stops[input.value], { isLive });
  };
  input.onpointerdown = () => set(input, { isHeld: true });
  input.onpointerup = input.onpointercancel = () => {
    input.isHeld = false;
    if (input.isUnsettled) report(false);
  };
  input.oninput = () => {
    input.onTouched?.();
    report(!!input.isHeld);
  };
  input.moveTo = (index, isLive) => {
    input.value = index;
    report(isLive);
  };
  input.update = (spec) => {
    if (input.spec && (input.isHeld || isAhead(spec))) return;
    input.spec = spec;
    const { stops, label, value } = spec;
    set(input, { max: `${stops.length - 1}`, value: `${stops.indexOf(value)}`, ariaLabel: label });
    set(input, { ariaValueMin: `${stops[0]}`, ariaValueMax: `${stops.at(-1)}` });
    show();
  };
  return input;
}

function numberBox(parent) {
  const input = Object.assign(make("input", parent), { type: "number" });
  input.report = () => {
    const { name, low, high, value, isOptional, step } = input.spec;
    const typed = step % 1 ? input.valueAsNumber : Math.round(input.valueAsNumber);
    const fitted = Math.min(Math.max(typed, low), high);
    const chosen = Number.isNaN(typed) ? (isOptional ? null : value) : fitted;
    set(input, { value: `${chosen ?? ""}`, isTyping: false });
    send(name, chosen, { isTyped: true });
  };
  input.oninput = () => set(input, { isTyping: true });
  input.onchange = input.report;
  input.onblur = () => set(input, { isTyping: false });
  input.update = (spec) => {
    input.spec = spec;
    const { low, high, step, placeholder = "" } = spec;
    set(input, { min: `${low}`, max: `${high}`, placeholder, step: step % 1 ? "any" : `${step}` });
    set(input, { ariaLabel: spec.boxLabel ?? spec.label });
    if (!input.isTyping && !isAhead(spec)) set(input, { value: `${spec.value ?? ""}` });
  };
  return input;
}

function labelled(element) {
  const label = make("span", element, "label");
  return ({ label: text, help = "", showsLabel = true }) =>
    set(label, { textContent: showsLabel ? text : "", title: help });
}

export function slider(element, { boxLabel }) {
  const label = labelled(element);
  const value = boxLabel ? numberBox(element) : make("output", element);
  const input = range(element, (text, stop) => {
    if (value.spec) value.spec.value = stop; // What an emptied box goes back to.
    if (!value.isTyping) set(value, { value: text });
  });
  return (spec) => {
    label(spec);
    if (!input.isHeld) value.update?.(spec);
    input.update(spec);
    set(input, { ariaDescription: spec.help });
  };
}

export function number(element) {
  const label = labelled(element);
  const box = make("div", element, "box");
  const input = numberBox(box);
  const buttons = [-1, 1].map((direction) => {
    const button = make("button", box);
    button.onclick = () => {
      input.value = (input.valueAsNumber || 0) + direction * input.spec.step;
      input.report();
    };
    return Object.assign(button, { textContent: direction > 0 ? "+" : "−", tabIndex: -1 });
  });
  return (spec) => {
    label(spec);
    input.update(spec);
    for (const index of [0, 1]) set(buttons[index], { ariaLabel: spec.buttonLabels[index] });
  };
}

export function select(element) {
  const label = labelled(element);
  const list = make("select", element);
  list.onchange = () => send(list.spec.name, list.spec.options[list.selectedIndex][0]);
  const write = (option, [, text]) => set(option, { textContent: text });
  return (spec) => {
    label(spec);
    if (list.spec && isAhead(spec)) return;
    set(list, { spec, ariaLabel: spec.label });
    fill(
      list,
      spec.options,
      (_, index) => index,
      () => make("option", list),
      write,
    );
    set(list, { selectedIndex: spec.options.findIndex(([value]) => value === spec.value) });
  };
}

export function button(element) {
  const inner = make("button", element);
  inner.onclick = () => send(inner.spec.name, inner.spec.value, { isStep: true });
  return (spec) => {
    set(inner, { spec, textContent: spec.text, ariaLabel: spec.label ?? null });
    set(inner, { disabled: !!spec.isDisabled, ariaKeyShortcuts: spec.hotkey ?? null });
    set(inner, { ariaCurrent: spec.isCurrent ? "step" : null });
  };
}

// Moves the range input of the same name along, one stop for each picture that Python has drawn.
export function play(element) {
  const inner = make("button", element);
  const ranges = () => [...document.querySelectorAll("input[type=range]")];
  const label = () => set(inner, { textContent: inner.spec.labels[inner.run ? 1 : 0] });
  const pause = () => {
    inner.run = null;
    label();
  };
  inner.onclick = async () => {
    const input = ranges().find(({ spec }) => spec?.name === inner.spec.name);
    if (inner.run || !input) return pause();
    const run = Symbol();
    set(inner, { run });
    label();
    input.onTouched = pause;
    const last = () => input.spec.stops.length - 1;
    const pace = Math.min(Math.max(7000 / last(), isCalm.matches ? 1000 : 60), 1000);
    const stride = Math.ceil((last() * pace) / 10_000) || 1;
    let next = +input.value < last() ? +input.value + stride : 0;
    while (inner.run === run && inner.isConnected) {
      input.moveTo(Math.min(next, last()), true);
      if (next >= last()) pause();
      else await Promise.all([whenApplied(), new Promise((done) => setTimeout(done, pace))]);
      next = +input.value + stride;
    }
    if (input.isUnsettled && !inner.run && !input.isHeld) input.moveTo(input.value, false);
  };
  return (spec) => {
    inner.spec = spec;
    label();
  };
}

document.addEventListener("keydown", (event) => {
  const isTaken = event.target.closest("input, textarea, select, [role=slider], [role=tab]");
  const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (isTaken || hasModifier || event.defaultPrevented) return;
  const buttons = [...document.querySelectorAll("button[aria-keyshortcuts]")];
  buttons.find(({ spec }) => spec?.hotkey === event.key)?.onclick();
});
