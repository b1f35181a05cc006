// With clock.js and scroll.js, this runs in one scope before a page's own scripts, in each frame.
// Their steps bring out what a patient reader would see. A page that tampers with them misleads
// only itself. This file sees what the page changes and starts.

const STILL_MS = 50, LONGEST_SETTLING_MS = 300, LONGEST_JOB_MS = 3000;

const { setTimeout, setInterval, clearTimeout, requestAnimationFrame, Promise, Date } = window;
const realNow = performance.now.bind(performance);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
// The lowest priority lets a framework draw first. A page that is never idle must not stop us.
const nextTask = () => Promise.race([scheduler.postTask(() => {}, { priority: "background" }), sleep(100)]);
// A frame that is out of sight is never drawn.
const nextFrame = () => Promise.race([new Promise(requestAnimationFrame), sleep(100)]).then(nextTask);

/** Has `after(self, args, result)` called whenever the function `owner[name]` is. */
function spy(owner, name, after) {
  owner[name] = new Proxy(owner[name], {
    apply(real, self, args) {
      const result = Reflect.apply(real, self, args);
      after(self, args, result);
      return result;
    },
    construct(real, args, kind) {
      const made = Reflect.construct(real, args, kind);
      after(made, args, made);
      return made;
    },
  });
}

// Each message would be sent to the driver.
for (const name of Object.keys(console)) if (name !== "memory") console[name] &&= () => {};
for (const name of ["error", "unhandledrejection"]) addEventListener(name, (event) => event.preventDefault());

const roots = [document];
const onRemoval = new Set();
let hasChanged = true, changedAt = 0, textAdded = 0, requests = 0;

const changes = new MutationObserver((records) => {
  hasChanged = true;
  for (const record of records) {
    if (record.type !== "attributes") changedAt = realNow();
    for (const node of record.removedNodes) textAdded -= node.textContent?.length ?? 0;
    for (const node of record.addedNodes) {
      textAdded += node.textContent?.length ?? 0;
      if (node.src || node.localName === "link") requests++;
    }
    if (record.removedNodes.length) onRemoval.forEach((tell) => tell(record));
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

const countRequest = () => requests++;
for (const name of ["fetch", "WebSocket", "EventSource"]) spy(window, name, countRequest);
for (const kind of [WebSocket, XMLHttpRequest]) spy(kind.prototype, "send", countRequest);
navigation.addEventListener("navigate", countRequest);

// Work that goes on elsewhere in the browser, which neither requests nor timers show.
const jobs = new Map();
function startJob(job, ...ends) {
  const end = () => jobs.delete(job) && (changedAt = realNow());
  countRequest();
  jobs.set(job, realNow() + LONGEST_JOB_MS);
  if (ends.length) ends.forEach((name) => job.addEventListener(name, end, { once: true }));
  else job.then(end, end);
}
spy(window, "Worker", (worker) => startJob(worker, "message", "error"));
spy(Worker.prototype, "postMessage", (worker) => startJob(worker, "message", "error"));
spy(IDBFactory.prototype, "open", (_, __, job) => startJob(job, "success", "error"));
spy(IDBDatabase.prototype, "transaction", (_, __, job) => startJob(job, "complete", "abort"));
for (const name of ["compile", "compileStreaming", "instantiate", "instantiateStreaming"]) {
  spy(WebAssembly, name, (_, __, job) => startJob(job));
}

// In a sandboxed frame no timer fires, so no step would end.
const isInert = () => matchMedia("(scripting: none)").matches;

/** Waits until the text is still. Has anything changed since the last time? */
async function settle() {
  if (isInert()) return false;
  const start = realNow();
  await nextFrame();
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    const ends = animation.effect?.getComputedTiming().endTime < Infinity;
    if (ends && animation.playState === "running" && animation.timeline === document.timeline) {
      animation.finish();
      hasChanged = true;
      changedAt = realNow();
    }
  }
  const isChanging = () => realNow() < Math.min(changedAt + STILL_MS, start + LONGEST_SETTLING_MS);
  const isWorking = () => realNow() < Math.min(Math.max(...jobs.values()), start + LONGEST_JOB_MS);
  while (isChanging() || isWorking()) await sleep(STILL_MS / 2);
  showAllRows();
  const answer = hasChanged;
  hasChanged = false;
  return answer;
}
