// Draws a table of ready-made texts. Its last columns stay in sight, and some can be typed in.
import { isAhead, send } from "./channel.js";
import { fill, make, paint, set } from "./elements.js";
import { light, mark } from "./things.js";

function editor(cell, table) {
  const input = Object.assign(make("input", cell), { size: 1, autocomplete: "off" });
  const report = (text, isPaste) =>
    send(table.spec.name, { ...input.place, text, isPaste }, { isStep: true });
  input.onfocus = () => input.select();
  input.oninput = () => set(input, { isTyping: true });
  input.onchange = () => {
    input.isTyping = false;
    if (input.value !== input.given) report(input.value, false);
  };
  input.onpaste = (event) => {
    const text = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
    if (!/[\t\n]/.test(text)) return;
    event.preventDefault();
    input.isTyping = false;
    report(text, true);
  };
  input.onkeydown = ({ key }) => {
    if (key === "Escape") set(input, { value: input.given, isTyping: false });
    const row = cell.parentElement;
    const [above, below] = [row.previousElementSibling, row.nextElementSibling];
    const next = { Enter: below, ArrowDown: below, ArrowUp: above }[key];
    next?.cells[cell.cellIndex].firstChild.focus();
  };
  return input;
}

// How far from the right edge each pinned column stays, in characters and paddings.
function pins(columns) {
  let [characters, count] = [0, 0];
  const offsets = columns.toReversed().map(({ isPinned, characters: own }) => {
    const offset = isPinned ? `calc(${characters}ch + ${count} * var(--padding))` : "";
    [characters, count] = [characters + own, count + 1];
    return offset;
  });
  return offsets.toReversed();
}

export function table(element) {
  const inner = make("table", element);
  const [head, body] = [make("tr", make("thead", inner)), make("tbody", inner)];
  let revealed;
  const resizing = new ResizeObserver(() =>
    inner.classList.toggle("overflows", inner.offsetWidth > element.clientWidth + 1),
  );
  for (const each of [element, inner]) resizing.observe(each);
  element.release = () => resizing.disconnect();

  return (spec) => {
    const { columns, rows } = spec;
    const offsets = pins(columns);
    const keyOfCell = (_, index) => `${index} ${columns[index].number}`;
    const dress = (cell, index, tint) => {
      const { characters, isNumber, isPinned, isLong } = columns[index];
      const width = `${characters}ch`;
      const looks = [isNumber && "numeric", isPinned && "pinned", isLong && "long"];
      set(cell, { className: looks.filter(Boolean).join(" ") });
      paint(cell, { "--width": width, right: offsets[index], "--tint": tint });
    };
    const drawCell = (row) => (cell, text, index) => {
      const { number, title } = columns[index];
      dress(cell, index, row.tints?.[index]);
      if (!number) return set(cell, { textContent: text, title: text.length > 24 ? text : "" });
      const input = cell.firstChild ?? editor(cell, element);
      const place = { row: row.number, column: number };
      set(input, { place, given: text, ariaLabel: `${title}, ${row.label}` });
      if (!input.isTyping && !isAhead(spec)) set(input, { value: text });
    };
    const selected = rows.find(({ isSelected }) => isSelected);
    const drawRow = (line, row) => {
      fill(line, row.cells, keyOfCell, () => make("td", line), drawCell(row));
      mark(line, row, row === (selected ?? rows[0]));
      set(line, { ariaCurrent: row.isSelected ? "true" : null });
    };
    const drawTitle = (cell, { title }, index) => {
      dress(cell, index);
      set(cell, { textContent: title, title });
    };
    set(element, { spec });
    set(inner, { ariaLabel: spec.label });
    paint(element, { "--rows": spec.mostRows });
    fill(head, columns, keyOfCell, () => make("th", head), drawTitle);
    fill(
      body,
      rows,
      (_, index) => index,
      () => make("tr", body),
      drawRow,
    );
    if (selected && revealed !== `${selected.click}`) {
      const line = body.children[rows.indexOf(selected)];
      const room = element.clientHeight - line.offsetHeight;
      const [highest, lowest] = [line.offsetTop - head.offsetHeight, line.offsetTop - room];
      element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), highest);
    }
    revealed = `${selected?.click}`;
    light();
  };
}
