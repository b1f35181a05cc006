// Scrolls through the page, and keeps what the page takes away again once it is out of view.

const SCREENS_AT_ONCE = 30, SMALLEST_BOX = 200, FEWEST_ROWS = 3, LONGEST_LABEL = 30;

let isWatched = false;
spy(IntersectionObserver.prototype, "observe", () => (isWatched = true));
spy(EventTarget.prototype, "addEventListener", (_, [type]) => (isWatched ||= /^scroll/.test(type)));

// A text that has been in view is never reported to have left it.
window.IntersectionObserver = new Proxy(IntersectionObserver, {
  construct(real, [callback, options], kind) {
    const seen = new WeakSet();
    const isNews = ({ target, isIntersecting }) =>
      isIntersecting ? seen.add(target) : !seen.has(target) || target.textContent.length < LONGEST_LABEL;
    function tell(entries, observer) {
      const news = entries.filter(isNews);
      if (news.length) callback.call(this, news, observer);
    }
    return Reflect.construct(real, [tell, options], kind);
  },
});

// Some lists hold only the rows that are in view. For each, every row so far, by its text.
const lists = new Map();
const textOf = (row) => row.textContent.trim();

function keepRows(list, rows) {
  if (!lists.has(list)) lists.set(list, { rows: new Map() });
  for (const row of rows) if (row instanceof Element && textOf(row)) lists.get(list).rows.set(textOf(row), row.cloneNode(true));
}

const noteRemoval = ({ target, removedNodes }) =>
  (target.childElementCount >= FEWEST_ROWS || removedNodes.length >= FEWEST_ROWS) && keepRows(target, removedNodes);
const hasLostRows = (list) => lists.get(list).rows.size >= list.childElementCount + FEWEST_ROWS;

/** Puts a whole copy beside each such list. flatten.js reads it, and passes over the list. */
function showAllRows() {
  for (const [list, kept] of lists) {
    keepRows(list, list.children);
    if (!(list instanceof Element && list.isConnected && hasLostRows(list))) continue;
    if (!kept.copy) {
      kept.copy = list.cloneNode();
      kept.copy.style.cssText = "position:absolute;contain:strict;overflow:visible";
      list.toggleAttribute("data-web-tools-copied");
      list.after(kept.copy);
    }
    kept.copy.replaceChildren(...kept.rows.values());
    changes.takeRecords();
  }
}

function scrollers() {
  const isLong = (box) => box.clientHeight >= SMALLEST_BOX && box.scrollHeight > box.clientHeight;
  const boxes = roots.flatMap((root) => [...root.querySelectorAll("*")]).filter(isLong);
  const inner = boxes.filter((box) => /auto|scroll/.test(getComputedStyle(box).overflowY));
  return [...new Set([document.scrollingElement, ...inner])].filter(Boolean);
}

const scrolledTo = new WeakMap();

async function scrollThrough(box) {
  const start = scrolledTo.get(box) ?? 0, end = box.scrollHeight - box.clientHeight;
  const stride = Math.max(box.clientHeight, (end - start) / SCREENS_AT_ONCE);
  let top = start;
  for (let step = 0; top < end && step < SCREENS_AT_ONCE; step++) {
    // A longer stride would miss rows, and the first shows whether there are any to miss.
    top = Math.min(top + (lists.size || !step ? box.clientHeight : stride), end);
    box.scrollTo({ top, behavior: "instant" });
    await nextFrame();
    for (const list of lists.keys()) keepRows(list, list.children);
  }
  scrolledTo.set(box, top);
  return top > start;
}

/** Scrolls through what has not been seen, if any script would notice. Was there any? */
async function scroll() {
  if (isInert()) return false;
  const lazy = [...document.querySelectorAll("iframe[loading=lazy]")];
  lazy.forEach((frame) => (frame.loading = "eager"));
  let hasMoved = lazy.length > 0;
  onRemoval.add(noteRemoval);
  for (const box of scrollers()) {
    if (isWatched || window.onscroll || document.onscroll || box.onscroll) {
      hasMoved = (await scrollThrough(box)) || hasMoved;
    }
  }
  onRemoval.delete(noteRemoval);
  return hasMoved;
}
