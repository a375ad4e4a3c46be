// Keeps the page's elements in step with Python's description of them.
export function make(tag, parent, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }));
}

// Writing an equal value would still make the browser lay the page out again.
export function set(element, properties) {
  for (const [name, value] of Object.entries(properties))
    if (element[name] !== value) element[name] = value;
}

export function paint(element, styles) {
  const text = Object.entries(styles)
    .map(([name, value]) => (value ? `${name}:${value};` : ""))
    .join("");
  if (element.painted !== text) element.style.cssText = element.painted = text;
}

// One child for each item. A child stays for as long as its key does, so it keeps the focus.
export function fill(parent, items, keyOf, create, update) {
  const old = new Map([...parent.children].map((child) => [child.key, child]));
  const keys = items.map(keyOf);
  const wanted = new Set(keys);
  for (const [key, child] of old) {
    if (wanted.has(key)) continue;
    child.remove();
    child.release?.();
  }
  let next = parent.firstElementChild;
  items.forEach((item, index) => {
    const child = old.get(keys[index]) ?? Object.assign(create(item), { key: keys[index] });
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
    update(child, item, index);
  });
}
