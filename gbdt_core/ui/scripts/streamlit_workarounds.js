// The browser's side of streamlit_workarounds.py, each with its reason.
import { isIdle, send, whenApplied } from "./channel.js";

// Streamlit's grids report an edit after 150 ms, and their selection after 200.
const GRID_DELAY = 300;
const CONNECTION = "data-test-connection-state";
const DOWNLOAD = '[data-testid="stDownloadButton"] button';
const EDITOR = '[class*="st-key-editor-"]';

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const keyOf = (element) => element.closest('[class*="st-key-"]').className.match(/st-key-\S+/)[0];
let hasTyped = false;

// An editor drops the columns of a paste that do not fit, without a word.
async function reportWidePaste({ clipboardData }) {
  const grid = document.activeElement?.closest(EDITOR);
  if (!grid) return;
  const rows = clipboardData
    .getData("text/plain")
    .replace(/"[^"]*"/g, "")
    .split("\n");
  const pasted = rows.reduce((most, row) => Math.max(most, row.trimEnd().split("\t").length), 0);
  await pause(GRID_DELAY);
  const first = grid.querySelector('td[aria-selected="true"]')?.ariaColIndex;
  const room = grid.querySelector("table").ariaColCount - first + 1;
  if (!(pasted > room)) return;
  // After the paste's own rerun, whose action would clear the message.
  do await pause(GRID_DELAY);
  while (!isIdle());
  send("wide_paste", { pasted, room });
}

// A typed value is sent only when its box is left, which a click on a download does too late. So
// that click waits for a rerun, and is then repeated on the button that this rerun has drawn.
async function holdDownload(event) {
  const button = event.target.closest?.(DOWNLOAD);
  if (!button || !event.isTrusted || (isIdle() && !hasTyped)) return;
  event.stopPropagation();
  const key = keyOf(button);
  await pause(GRID_DELAY);
  send("rerun", null);
  await whenApplied();
  await pause(50);
  hasTyped = false;
  document.querySelector(`.${key} ${DOWNLOAD}`)?.click();
}

// An editor is drawn anew after a deletion or a new role, and would start at its top again.
const scrolled = new Map();
const editorOf = (element) => keyOf(element).replace(/^(st-key-editor-\w+)-\w+(-\d+)?.*/, "$1$2");

function rememberScroll({ target }) {
  if (target.closest?.(EDITOR))
    scrolled.set(editorOf(target), [target.scrollLeft, target.scrollTop]);
}

async function restoreScroll({ target, animationName }) {
  const place = animationName === "appear" && scrolled.get(editorOf(target));
  if (!place) return;
  await pause(50);
  target.scrollTo(...place);
}

// Streamlit's copy button needs navigator.clipboard, which plain http lacks.
async function writeText(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  if (!document.execCommand("copy")) throw new Error("The browser refused to copy.");
}

export function listenToWidgets(onReconnect) {
  if (!navigator.clipboard) Object.defineProperty(navigator, "clipboard", { value: { writeText } });
  window.addEventListener("paste", reportWidePaste, true);
  window.addEventListener("click", holdDownload, true);
  window.addEventListener("scroll", rememberScroll, true);
  window.addEventListener("animationstart", restoreScroll);
  const noteTyping = () => {
    hasTyped = true;
  };
  for (const kind of ["input", "keydown", "paste"]) window.addEventListener(kind, noteTyping, true);
  // Until some rerun, the page would not learn of a restart, and would upload to its old session.
  const app = document.querySelector(`[${CONNECTION}]`);
  new MutationObserver(() => app.getAttribute(CONNECTION) === "CONNECTED" && onReconnect()).observe(
    app,
    { attributeFilter: [CONNECTION] },
  );
  // Outside a frame, Streamlit's messages to its host come back to it, and each is slow to refuse.
  const post = window.postMessage.bind(window);
  if (window === window.parent)
    window.postMessage = (message, ...rest) => message?.stCommVersion || post(message, ...rest);
  // Streamlit adds to the history whenever the address changes. Only another page should.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location).pathname === location.pathname
      ? history.replaceState(state, title, url)
      : push(state, title, url);
}
