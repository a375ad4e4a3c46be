// Tells Python what only the browser can see: a link's fragment, this tab's storage, the width,
// a paste that is too wide, and a click on a download. browser_tab.py is the other side.
const STORED = "gbdt:";
const STORED_ORDER = "gbdt-order";
const MOST_STORED = 8;
// Streamlit's grids report an edit after 150 ms, and their selection after 200.
const GRID_DELAY = 300;
const CONNECTION = "data-test-connection-state";
const IDLE = '[data-test-script-state="notRunning"]';
const DOWNLOAD = '[data-testid="stDownloadButton"] button';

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
function keep(id, text) {
  const others = JSON.parse(useStorage((store) => store.getItem(STORED_ORDER)) ?? "[]").filter(
    (each) => each !== id,
  );
  const dropOldest = () => {
    useStorage((store) => store.removeItem(STORED + others[0]));
    return others.shift();
  };
  const write = (store) => {
    store.removeItem(STORED + id);
    if (text) store.setItem(STORED + id, text);
    store.setItem(STORED_ORDER, JSON.stringify([...others, id]));
    return true;
  };
  while (others.length >= MOST_STORED) dropOldest();
  while (!useStorage(write)) if (!dropOldest()) return false;
  return true;
}

function reportWidth({ data, report }) {
  const width = data.widths.findLast((step) => step <= window.innerWidth) ?? data.widths[0];
  if (width !== data.width) report("width", width);
}

function reportWidePaste(memory, event) {
  const grid = document.activeElement?.closest('[data-testid="stDataFrame"]');
  const rows = event.clipboardData.getData("text/plain").replace(/"[^"]*"/g, "").split("\n");
  const pasted = rows.reduce((most, row) => Math.max(most, row.trimEnd().split("\t").length), 0);
  if (!grid?.closest('[class*="st-key-editor"]')) return;
  setTimeout(() => {
    const first = grid.querySelector('td[aria-selected="true"]')?.ariaColIndex;
    const room = grid.querySelector("table").ariaColCount - first + 1;
    if (pasted > room) memory.report("wide_paste", { pasted, room });
  }, GRID_DELAY);
}

// A value that was typed is sent only when its box is left, which this very click does. So the
// click waits for a rerun, and is then repeated on the button that this rerun has drawn.
function holdDownload(memory, event) {
  const button = event.target.closest?.(DOWNLOAD);
  const mayBeStale = memory.hasTyped || !document.querySelector(IDLE);
  if (!button || !event.isTrusted || !mayBeStale) return;
  event.stopPropagation();
  if (!memory.downloads) {
    const ticket = Date.now();
    memory.downloads = { keys: new Set(), session: memory.data.session, ticket };
    setTimeout(() => memory.report("ticket", ticket), GRID_DELAY);
  }
  memory.downloads.keys.add(button.closest('[class*="st-key-"]').className.match(/st-key-\S+/)[0]);
}

function releaseDownloads(memory) {
  const { data, downloads } = memory;
  if (!downloads || data.awaited) return;
  if (data.ticket === downloads.ticket) {
    Object.assign(memory, { downloads: null, hasTyped: false });
    for (const key of downloads.keys)
      setTimeout(() => document.querySelector(`.${key} ${DOWNLOAD}`)?.click(), 50);
  } else if (data.session !== downloads.session) {
    downloads.session = data.session; // The server was restarted, and never got the ticket.
    memory.report("ticket", downloads.ticket);
  }
}

function listen(memory) {
  window.addEventListener("resize", () => reportWidth(memory));
  window.addEventListener("paste", (event) => reportWidePaste(memory, event), true);
  window.addEventListener("click", (event) => holdDownload(memory, event), true);
  for (const kind of ["input", "keydown", "paste"])
    window.addEventListener(kind, () => (memory.hasTyped = true), true);
  for (const view of sameOriginWindows()) view.addEventListener("hashchange", () => answer(memory));
  // Until some rerun, the page would not learn of a restart, and would upload to its old session.
  const app = document.querySelector(`[${CONNECTION}]`);
  new MutationObserver(() => {
    if (app.getAttribute(CONNECTION) === "CONNECTED") memory.report("reconnected", true);
  }).observe(app, { attributeFilter: [CONNECTION] });
  // Streamlit adds to the history whenever the address changes. Only another page should.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname
      ? history.replaceState(state, title, url)
      : push(state, title, url);
  return memory;
}

function answer(memory) {
  const { data } = memory;
  const link = takeFragment(data.fragmentStart);
  const question = data.session + data.awaited;
  if (link === null && (!data.awaited || memory.answered === question)) return;
  memory.answered = question;
  // After a restart, the first click may have been one that drops the address's keys.
  const address = data.resumes ? (memory.address ?? location.search) : null;
  const id = address === null ? data.awaited : new URLSearchParams(address).get(data.tableKey);
  const kept = link === null ? useStorage((store) => store.getItem(STORED + id)) : null;
  memory.report("found", { link, kept, address });
}

export default function ({ data, setTriggerValue }) {
  const memory = (window.gbdtExplorer ??= listen({}));
  Object.assign(memory, { data, report: setTriggerValue });
  answer(memory);
  memory.address = data.address ?? memory.address;
  if (data.keep && (memory.kept?.id !== data.keep.id || memory.kept.text !== data.keep.text)) {
    memory.kept = data.keep;
    if (!keep(data.keep.id, data.keep.text)) setTriggerValue("no_storage", true);
  }
  reportWidth(memory);
  releaseDownloads(memory);
}
