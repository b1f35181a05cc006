// Puts the page's clock forward, so that its timers cost no real time.
// The browser's own virtual time stalls on a long poll, and cannot be turned off again.

const SKIPPED_MS = 10_000, FRAME_STEP_MS = 1000, TIMERS_AT_ONCE = 500;
const SOME_TEXT = 10, MUCH_TEXT = 100;

let ahead = 0;
const now = (performance.now = () => realNow() + ahead);
const realDate = Date.now;
Date.now = () => realDate() + Math.floor(ahead);
window.Date = new Proxy(Date, {
  construct: (real, args, kind) => Reflect.construct(real, args.length ? args : [Date.now()], kind),
});

const timers = new Map();
const timed = (start, repeats) => (callback, delay, ...args) => {
  if (typeof callback !== "function") return start(callback, delay);
  const timer = { callback, delay: Math.max(+delay || 0, 1) };
  timer.due = now() + timer.delay;
  timer.fire = () => {
    if (repeats) timer.due = now() + timer.delay;
    else window.clearTimeout(id);
    callback.apply(window, args);
  };
  const id = start(timer.fire, delay);
  timers.set(id, timer);
  return id;
};
window.setTimeout = timed(setTimeout, false);
window.setInterval = timed(setInterval, true);
window.clearTimeout = window.clearInterval = (id) => (timers.delete(+id), clearTimeout(id));

const wantedFrames = new Set();
window.requestAnimationFrame = (callback) => {
  const id = requestAnimationFrame((time) => (wantedFrames.delete(id), callback(time + ahead)));
  wantedFrames.add(id);
  return id;
};
spy(window, "cancelAnimationFrame", (_, [id]) => wantedFrames.delete(id));

// For timers that are alike: how many in a row have made a request and brought no text.
const polls = new Map();
const keyOf = (timer) => (timer.key ??= `${timer.delay} ${timer.callback}`);

function notePoll(timer) {
  const last = polls.get(keyOf(timer));
  const isFruitless = last && textAdded - last.textAdded < SOME_TEXT;
  polls.set(keyOf(timer), { textAdded, count: isFruitless ? last.count + 1 : 1 });
}

function nextTimer(mostPolls) {
  let next;
  for (const timer of timers.values()) {
    const poll = polls.size && polls.get(keyOf(timer));
    const isPoll = poll?.count > mostPolls && textAdded - poll.textAdded < SOME_TEXT;
    if (!isPoll && timer.due - realNow() <= SKIPPED_MS && !(next?.due <= timer.due)) next = timer;
  }
  return next;
}

/** Fires timers early and in order, until one makes a request or changes much. Was there any? */
async function skip(mostPolls) {
  const before = { requests, textAdded };
  for (let fired = 0; fired < TIMERS_AT_ONCE; fired++) {
    const timer = nextTimer(mostPolls);
    if (ahead >= SKIPPED_MS || !(timer || wantedFrames.size)) return fired > 0;
    if (timer) {
      ahead += Math.max(timer.due - now(), 1);
      try { timer.fire(); } catch (error) { reportError(error); }
      await nextTask();
    } else {
      ahead += FRAME_STEP_MS;
      await nextFrame();
    }
    if (requests !== before.requests && timer) notePoll(timer);
    if (requests !== before.requests || Math.abs(textAdded - before.textAdded) >= MUCH_TEXT) break;
  }
  return true;
}
