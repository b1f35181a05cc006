// Runs before a page's own scripts, in each frame. Its steps bring out what a patient reader would
// see. Each resolves to whether it found anything. A page that tampers with it only misleads itself.
(() => {
  const STILL_MS = 50, LONGEST_SETTLING_MS = 300, WORKER_MS = 3000;
  const SKIPPED_MS = 10_000, TIMERS_AT_ONCE = 500, REPEATS_OF_A_POLL = 3, NEW_TEXT = 100;
  const SCREENS_AT_ONCE = 30;

  const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, Promise, Date } = window;
  const realNow = performance.now.bind(performance);
  const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
  const nextTask = () => scheduler.postTask(() => {}, { priority: "background" });
  // A frame that is out of sight is never drawn.
  const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]).then(nextTask);

  /** Has `before(self, args)` called whenever the function `owner[name]` is. */
  function spy(owner, name, before) {
    owner[name] = new Proxy(owner[name], {
      apply: (real, self, args) => (before(self, args), Reflect.apply(real, self, args)),
      construct(real, args, kind) {
        const made = Reflect.construct(real, args, kind);
        before(made, args);
        return made;
      },
    });
  }

  // Each message would be sent to the driver.
  for (const name of Object.keys(console)) if (name !== "memory") console[name] &&= () => {};

  // What changes.

  const roots = [document];
  let hasChanged = true, changedAt = 0, textAdded = 0, requests = 0, workersUntil = 0;
  const changes = new MutationObserver((records) => {
    hasChanged = true;
    for (const { type, addedNodes, removedNodes } of records) {
      if (type !== "attributes") changedAt = realNow();
      for (const node of removedNodes) textAdded -= node.textContent?.length ?? 0;
      for (const node of addedNodes) {
        textAdded += node.textContent?.length ?? 0;
        if (node.src || node.localName === "link") requests++;
      }
    }
  });
  const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
  changes.observe(document, EVERYTHING);

  // A closed root could not be read.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, { ...options, mode: "open" });
    roots.push(root);
    changes.observe(root, EVERYTHING);
    return root;
  };

  const count = () => requests++;
  spy(window, "fetch", count);
  spy(window, "WebSocket", count);
  spy(window, "EventSource", count);
  spy(WebSocket.prototype, "send", count);
  spy(XMLHttpRequest.prototype, "send", count);
  navigation.addEventListener("navigate", count);

  function awaitWorker(worker) {
    count();
    workersUntil = realNow() + WORKER_MS;
    for (const end of ["message", "error"]) {
      worker.addEventListener(end, () => ((workersUntil = 0), (changedAt = realNow())), { once: true });
    }
  }
  spy(Worker.prototype, "postMessage", awaitWorker);
  spy(window, "Worker", awaitWorker);

  /** Waits until the text is still. Has anything changed since the last time? */
  async function settle() {
    const start = realNow();
    await nextFrame();
    for (const animation of roots.flatMap((root) => root.getAnimations())) {
      if (animation.playState === "running" && animation.effect?.getComputedTiming().endTime < Infinity) {
        hasChanged = true;
        try { animation.finish(); } catch {}
      }
    }
    const isBusy = () => realNow() - changedAt < STILL_MS && realNow() - start < LONGEST_SETTLING_MS;
    while (isBusy() || realNow() < Math.min(workersUntil, start + WORKER_MS)) await sleep(STILL_MS / 4);
    const answer = hasChanged;
    hasChanged = false;
    return answer;
  }

  // Scrolling.

  let isWatched = false;
  const scrolledTo = new WeakMap();
  spy(IntersectionObserver.prototype, "observe", () => (isWatched = true));
  spy(EventTarget.prototype, "addEventListener", (_, [type]) => (isWatched ||= /^scroll/.test(type)));

  function scrollers() {
    const isLong = (box) => box.clientHeight >= 200 && box.scrollHeight > box.clientHeight + 50;
    const boxes = roots.flatMap((root) => [...root.querySelectorAll("*")]).filter(isLong);
    const inner = boxes.filter((box) => /auto|scroll/.test(getComputedStyle(box).overflowY));
    return [...new Set([document.scrollingElement, ...inner])].filter(Boolean);
  }

  /** Scrolls through what has not been seen, if any script would notice. */
  async function scroll() {
    for (const frame of document.querySelectorAll("iframe[loading=lazy]")) frame.loading = "eager";
    if (!(isWatched || window.onscroll || document.onscroll || document.querySelector("[onscroll]"))) return false;
    let hasMoved = false;
    for (const box of scrollers()) {
      const end = box.scrollHeight - box.clientHeight;
      let top = scrolledTo.get(box) ?? 0;
      const step = Math.max(box.clientHeight, (end - top) / SCREENS_AT_ONCE);
      while (top < end) {
        top = Math.min(top + step, end);
        box.scrollTo({ top, behavior: "instant" });
        await nextFrame();
        hasMoved = true;
      }
      scrolledTo.set(box, top);
    }
    return hasMoved;
  }

  // The page's clock, which can be put forward.

  let ahead = 0;
  const timers = new Map(), polls = new Map();
  const now = (performance.now = () => realNow() + ahead);
  const realDate = Date.now;
  Date.now = () => realDate() + Math.floor(ahead);
  window.Date = new Proxy(Date, {
    construct: (real, args, kind) => Reflect.construct(real, args.length ? args : [Date.now()], kind),
  });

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

  /** Fires timers early and in order, until one asks the server or adds text. */
  async function skip(followPolls) {
    const keyOf = (timer) => (timer.key ??= `${timer.delay} ${timer.callback}`);
    const isPoll = (timer) => !followPolls && polls.get(keyOf(timer)) >= REPEATS_OF_A_POLL;
    const before = { requests, textAdded };
    for (let fired = 0; fired < TIMERS_AT_ONCE; fired++) {
      let next;
      for (const timer of timers.values()) if (!(next?.due <= timer.due) && !isPoll(timer)) next = timer;
      if (!next || ahead >= SKIPPED_MS || next.due - realNow() > SKIPPED_MS) return fired > 0;
      ahead += Math.max(next.due - now(), 1);
      try { next.fire(); } catch (error) { reportError(error); }
      await nextTask();
      if (Math.abs(textAdded - before.textAdded) >= NEW_TEXT) break;
      if (requests !== before.requests) {
        const last = polls.get(`text ${keyOf(next)}`) ?? -Infinity;
        polls.set(keyOf(next), textAdded - last >= NEW_TEXT ? 1 : polls.get(keyOf(next)) + 1);
        polls.set(`text ${keyOf(next)}`, textAdded);
        break;
      }
    }
    return true;
  }

  Object.defineProperty(window, "__webTools", { value: Object.freeze({ settle, scroll, skip }) });
})();
