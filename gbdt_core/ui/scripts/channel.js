// The one way by which input reaches Python. Inputs are numbered, and each rerun says which it has
// applied. While one is under way, newer values replace older ones, so nothing queues up.
const LIVE_PATIENCE = 1000; // A drag waits this long for a slow model before it interrupts it.
const FINAL_PATIENCE = 120;
const RESEND_DELAY = 250; // Only while Streamlit is idle: a rerun that it cut short can lose input.

let inputs = []; // Those that Python has not applied yet.
let count = 0;
let sent = { count: 0, at: 0 };
let server = { applied: 0, report: null };
let stage = null;
let timer;
const latest = new Map(); // By name, the number of its newest input.
const waiters = [];
const drawings = [];

export const isIdle = () => !!document.querySelector('[data-test-script-state="notRunning"]');

// A live value is one of a series, which a final one will end. A step counts however often it comes.
export function send(name, value, { isLive = false, isStep = false, isTyped = false } = {}) {
  if (!isStep && inputs.at(-1)?.name === name && inputs.at(-1).isLive) inputs.pop();
  count += 1;
  inputs.push({ number: count, name, value, isLive, isTyped });
  latest.set(name, count);
  flush();
}

// A control must not show the server's value while its own is newer.
export const isAhead = ({ name, applied }) => (latest.get(name) ?? 0) > applied;

export const whenApplied = () =>
  inputs.length ? new Promise((resolve) => waiters.push(resolve)) : Promise.resolve();

// Drawing blocks the page, so a waiting input leaves first, and Python works on it meanwhile.
export function drawSoon(draw) {
  if (inputs.length && server.report && count > sent.count) drawings.push(draw);
  else draw();
}

// Streamlit sends an input from a timer too, and timers keep their order.
function startDrawing() {
  for (const draw of drawings.splice(0)) setTimeout(draw);
}

function flush() {
  clearTimeout(timer);
  if (!inputs.length || !server.report) return startDrawing();
  const isNew = count > sent.count;
  const patience = inputs.at(-1).isLive ? LIVE_PATIENCE : FINAL_PATIENCE;
  const wait = sent.at + (isNew ? patience : RESEND_DELAY) - performance.now();
  if (sent.count > server.applied && (wait > 0 || !(isNew || isIdle()))) {
    timer = setTimeout(flush, wait > 0 ? wait : RESEND_DELAY);
    return;
  }
  // Only a whole rerun interrupts another rerun, and it needs no stage that may be gone.
  const isForStage = sent.count <= server.applied && stage && inputs.every(stage.takes);
  sent = { count, at: performance.now() };
  (isForStage ? stage : server).report("inputs", inputs);
  startDrawing();
  timer = setTimeout(flush, RESEND_DELAY);
}

// At the end of every rerun. `report` is null while there is no page to take input.
export function acknowledge({ applied, session }, report) {
  if (session !== server.session || !report) sent = { count: 0, at: 0 };
  server = { applied, session, report };
  inputs = inputs.filter(({ number }) => number > applied);
  flush();
  if (!inputs.length) for (const resolve of waiters.splice(0)) resolve();
}

// After a whole rerun, which has described every control anew.
export function catchUp() {
  for (const name of latest.keys())
    if (!inputs.some((input) => input.name === name)) latest.delete(name);
}

// A quicker way for drags, and for the sliders of these names. A typed value must also move its
// slider, which is off the stage. Returns what withdraws the offer.
export function offerStage(names, report) {
  const takes = ({ name, isLive, isTyped }) => isLive || (names.includes(name) && !isTyped);
  const own = { report, takes };
  stage = own;
  return () => {
    if (stage === own) stage = null;
  };
}
