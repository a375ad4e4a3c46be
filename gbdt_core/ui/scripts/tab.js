// Tells Python what only the browser can see: a link's fragment, this tab's storage and the width.
// browser_tab.py is the other side.
import { acknowledge, catchUp, offerStage, send } from "./channel.js";
import { set } from "./elements.js";
import { listenToWidgets } from "./streamlit_workarounds.js";

const STORED = "gbdt:";
const STORED_ORDER = "gbdt-order";
const MOST_STORED = 8;

const memory = {};

// A host may show the app in a frame, and the fragment is then on an outer window.
function sameOriginWindows() {
  const views = [window];
  try {
    for (let view = window; view !== view.parent && view.parent.location.href; view = view.parent)
      views.push(view.parent);
  } catch {
    // Another origin's window.
  }
  return views;
}

function takeFragment(start) {
  const view = sameOriginWindows().find(({ location }) => location.hash.startsWith(start));
  if (!view) return null;
  const { hash, pathname, search } = view.location;
  view.history.replaceState(view.history.state, "", pathname + search);
  return hash.slice(start.length);
}

// Storage may be switched off or full.
function useStorage(action) {
  try {
    return action(window.sessionStorage);
  } catch {
    return null;
  }
}

// Other tables stay, for Back, until their room is needed.
function store(id, text) {
  const others = JSON.parse(useStorage((storage) => storage.getItem(STORED_ORDER)) ?? "[]").filter(
    (each) => each !== id,
  );
  const dropOldest = () => {
    useStorage((storage) => storage.removeItem(STORED + others[0]));
    return others.shift();
  };
  const write = (storage) => {
    storage.removeItem(STORED + id);
    if (text) storage.setItem(STORED + id, text);
    storage.setItem(STORED_ORDER, JSON.stringify([...others, id]));
    return true;
  };
  while (others.length >= MOST_STORED) dropOldest();
  while (!useStorage(write)) if (!dropOldest()) return false;
  return true;
}

function keep({ id, stamp, text }) {
  if (memory.stamp === stamp) return;
  if (text === undefined) return send("missed_table", null);
  memory.stamp = stamp;
  if (!store(id, text)) send("no_storage", true);
}

function reportWidth() {
  const { data, report } = memory;
  const width = data.widths.findLast((step) => step <= window.innerWidth) ?? data.widths[0];
  if (width !== data.width) report("width", width);
}

function answer() {
  const { data } = memory;
  const link = takeFragment(data.fragmentStart);
  const question = data.session + data.awaited;
  if (link === null && (!data.awaited || memory.answered === question)) return;
  memory.answered = question;
  // After a restart, the first click may have been one that drops the address's keys.
  const address = data.resumes ? (memory.address ?? location.search) : null;
  const id = address === null ? data.awaited : new URLSearchParams(address).get(data.tableKey);
  const kept = link === null ? useStorage((storage) => storage.getItem(STORED + id)) : null;
  memory.report("found", { link, kept, address });
}

export function connect(data, report) {
  if (!memory.data) {
    window.addEventListener("resize", reportWidth);
    for (const view of sameOriginWindows()) view.addEventListener("hashchange", answer);
    listenToWidgets(() => memory.report("reconnected", true));
  }
  set(document.documentElement, { lang: data.language });
  memory.report = report;
  take(data);
  catchUp();
}

// Returns what undoes it. See `connect_stage` in browser_tab.py.
export function connectStage({ tab, stageInputs }, report) {
  const withdraw = offerStage(stageInputs, report);
  if (tab) take(tab);
  return withdraw;
}

function take(data) {
  Object.assign(memory, { data, address: data.address ?? memory.address });
  answer();
  reportWidth();
  acknowledge(data, data.awaited ? null : memory.report);
  if (data.keep) keep(data.keep);
}
