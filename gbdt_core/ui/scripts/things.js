// A thing is a row, a node or a candidate, wherever it is drawn. Python gives it `tags`, the tags
// that it `lights` when pointed at, and the input that a `click` on it sends.
import { send } from "./channel.js";
import { set } from "./elements.js";

let pointedAt = null;

export function mark(element, thing, isTabStop) {
  element.thing = thing;
  if (!element.classList.contains("thing")) element.classList.add("thing");
  if (thing.click) set(element, { tabIndex: isTabStop ? 0 : -1 });
}

export function light() {
  const lit = new Set(pointedAt?.isConnected ? pointedAt.thing.lights : []);
  if (!lit.size && !document.querySelector(".thing.lit")) return;
  for (const element of document.querySelectorAll(".thing")) {
    const isLit = !!element.thing.tags?.some((tag) => lit.has(tag));
    if (isLit !== element.classList.contains("lit")) element.classList.toggle("lit");
  }
}

function pointAt({ target }) {
  const element = target.closest?.(".thing") ?? null;
  if (element === pointedAt) return;
  pointedAt = element;
  light();
}

function onClick({ target }) {
  const element = target.closest?.(".thing");
  if (element?.thing.click && !element.wasDragged && !target.matches("input"))
    send(...element.thing.click);
}

// A list of things is one tab stop, and the arrow keys move within it.
function onKey(event) {
  const { target, key } = event;
  if (!target.thing?.click || event.defaultPrevented) return;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 1, PageUp: -1 }[key];
  const siblings = [...target.parentElement.children].filter((each) => each.thing?.click);
  if (step) siblings[siblings.indexOf(target) + step]?.focus();
  else if (key === "Enter" || key === " ") send(...target.thing.click);
  else return;
  event.preventDefault();
}

document.addEventListener("pointerover", pointAt);
document.addEventListener("focusin", pointAt);
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
