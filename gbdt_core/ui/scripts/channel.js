// The one way by which input reaches Python. Inputs are numbered, and each rerun says which it has
// applied. While one is under way, newer values replace older ones, so nothing queues up.
const LIVE_PATIENCE = 1000; // A drag waits this long for a slow model before it interrupts it.
const FINAL_PATIENCE = 120;
const RESEND_DELAY = 250; // Only while Streamlit is idle: a rerun that it cut short can lose input.

let inputs = []; // Those that Python has not applied yet.
let count = 0;
let sent = { count: 0, at: 0 };
let server = { applied: 0, report: null };
let timer;
const latest = new Map(); // By name, the number of its newest input.
const waiters = [];

export const isIdle = () => !!document.querySelector('[data-test-script-state="notRunning"]');

// A live value is one of a series, which a final one will end. A step counts however often it comes.
export function send(name, value, { isLive = false, isStep = false } = {}) {
  if (!isStep && inputs.at(-1)?.name === name && inputs.at(-1).isLive) inputs.pop();
  count += 1;
  inputs.push({ number: count, name, value, isLive });
  latest.set(name, count);
  flush();
}

// A control must not show the server's value while its own is newer.
export const isAhead = ({ name, applied }) => (latest.get(name) ?? 0) > applied;

export const whenApplied = () =>
  inputs.length ? new Promise((resolve) => waiters.push(resolve)) : Promise.resolve();

function flush() {
  clearTimeout(timer);
  if (!inputs.length || !server.report) return;
  const isNew = count > sent.count;
  const patience = inputs.at(-1).isLive ? LIVE_PATIENCE : FINAL_PATIENCE;
  const wait = sent.at + (isNew ? patience : RESEND_DELAY) - performance.now();
  if (sent.count > server.applied && (wait > 0 || !(isNew || isIdle()))) {
    timer = setTimeout(flush, wait > 0 ? wait : RESEND_DELAY);
    return;
  }
  sent = { count, at: performance.now() };
  server.report("inputs", inputs);
  timer = setTimeout(flush, RESEND_DELAY);
}

// At the end of every rerun. `report` is null while there is no page to take input.
export function acknowledge({ applied, session }, report) {
  if (session !== server.session || !report) sent = { count: 0, at: 0 };
  server = { applied, session, report };
  inputs = inputs.filter(({ number }) => number > applied);
  for (const [name, number] of latest) if (number <= applied) latest.delete(name);
  flush();
  if (!inputs.length) for (const resolve of waiters.splice(0)) resolve();
}
