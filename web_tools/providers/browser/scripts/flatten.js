// Writes a frame as plain HTML: shadow roots and frames in their places, and what the style sheets
// do to the text as inline styles, by which extraction decides. It runs in a world of its own.

/** The snapshot of each frame, by the element that holds it. */
globalThis.framed = new WeakMap();

/** A `Snapshot`, or false if the HTML would be longer than `limit`. */
globalThis.flatten = (limit) => {
  const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
  const LEFT_OUT = /^(style|noscript|template)$/;
  const INLINE = /^(a|span|label|b|i|em|strong|small|time|button|.+-.+)$/;
  const AROUND_CONTENT = /^(nav|header|footer|aside|button|select|h1|title)$/;
  const CONTAINER = /^(div|section|article|main|ul|ol|tbody)$/;
  const HIDING_CLASS = /(^|\s)(hidden|hide|d-none|is-hidden|u-hidden|invisible|opacity-0|h-0)(?=\s|$)/g;
  const PLACEHOLDER_CLASS = /spinner|skeleton|shimmer|animate-(pulse|spin)|(^|\s)load(er|ing)(\s|$)/i;
  const LOADING = /^\W*(loading|please wait)\b[\w ]{0,30}(\.\.\.|…)?\s*$|^\s*\p{L}+ing\b[\w ]{0,30}(\.\.\.|…)\s*$/iu;
  const FAR = 500;

  const isTop = window === top, parts = [];
  const found = { letters: 0, lettersInFlow: 0, hasPlaceholder: false, hasGap: false };
  let length = 0;
  const write = (text) => {
    if ((length += text.length) > limit) throw limit;
    parts.push(text);
  };
  const escaped = (text) => text.replace(/[&<"]/g, (c) => `&#${c.charCodeAt(0)};`);
  // A form's fields hide its properties of the same name.
  const get = (node, name) => Reflect.get(node instanceof HTMLFormElement ? HTMLFormElement.prototype : node, name, node);
  const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
  const keepsLines = (style) => /^(pre|break-spaces)/.test(style.whiteSpace);
  const isListing = (style) => /^pre(-wrap)?$/.test(style.whiteSpace) && style.fontFamily.includes("monospace");
  const isClear = (colour) => /^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);

  function childrenOf(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : get(get(element, "shadowRoot") ?? element, "childNodes");
  }

  /** The declarations that hide an element with all that it holds, if any do. */
  function hiding(element, style, above) {
    if (style.display === "none" || style.contentVisibility === "hidden") return "display:none";
    if (style.visibility !== "visible" && !above.isInvisible) {
      const inner = [...Element.prototype.querySelectorAll.call(element, "*")];
      if (!inner.some((each) => getComputedStyle(each).visibility === "visible")) return "visibility:hidden";
    }
    if (+style.opacity < 0.03 || style.filter === "opacity(0)") return "opacity:0";
    const { transform, position } = style, isLifted = /absolute|fixed/.test(position);
    if (transform.startsWith("matrix(0, 0, 0, 0") || style.scale === "0") return "opacity:0";
    const isClipped = isLifted && /^rect\(([01]px,? ?){4}\)/.test(style.clip);
    if (isClipped || /^inset\((50|100)%\)|^circle\(0/.test(style.clipPath)) return "clip-path:inset(50%)";
    if (parseFloat(style.textIndent) <= -FAR) return "text-indent:-9999px";
    if (position !== "static" || transform !== "none" || parseFloat(style.marginLeft) <= -FAR) {
      const box = boxOf(element), left = parseFloat(style.left);
      const isMovedLeft = [left, parseFloat(style.marginLeft), new DOMMatrix(transform).e].some((x) => x <= -FAR);
      const isAbove = parseFloat(style.top) <= -FAR && box.bottom + scrollY <= 0;
      if ((isMovedLeft && box.right + scrollX <= 0) || isAbove || (isLifted && left >= 10 * FAR)) return "left:-9999px";
    }
    if (/hidden|clip/.test(style.overflow) && !above.isHidden && !/^(inline|contents)$/.test(style.display)) {
      const box = boxOf(element);
      // A box around a picture is flat only because pictures are not loaded.
      const isFlat = Math.min(box.width, box.height) <= 1 && !Element.prototype.querySelector.call(element, "img");
      if (isFlat && element !== document.body && element !== document.documentElement) return "height:0;overflow:hidden";
    }
    return "";
  }

  let backdrops;
  /** Whether something other than its ancestors' colour may lie behind an element. */
  function hasBackdrop(element) {
    const paints = (style) => style.backgroundImage !== "none" || !isClear(style.backgroundColor);
    const isLayer = (style) => /absolute|fixed/.test(style.position) && paints(style);
    backdrops ??= [...document.querySelectorAll("body *")].flatMap((each) => {
      if (/^(img|video|canvas|svg|iframe)$/.test(each.localName)) return each.parentElement === document.body ? [each] : [each, each.parentElement];
      return [null, "::before", "::after"].some((part) => isLayer(getComputedStyle(each, part))) ? [each] : [];
    }).map(boxOf);
    const box = boxOf(element), x = box.left + box.width / 2, y = box.top + box.height / 2;
    return backdrops.some((other) => other.left <= x && x <= other.right && other.top <= y && y <= other.bottom);
  }

  /** Whether an element's own text cannot be read, though its children's may be. */
  function isUnreadable(element, style, state) {
    if (parseFloat(style.fontSize) < 3 || (style.visibility !== "visible" && !state.isInvisible)) return true;
    const colour = style.webkitTextFillColor;
    if (!(isClear(colour) || colour === state.background)) return false;
    if (state.paintsText || style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth)) return false;
    return isClear(colour) || !hasBackdrop(element);
  }

  /** The other styles that change what text means. */
  function meaning(tag, style, above) {
    if (style.textDecorationLine.includes("line-through")) return "text-decoration:line-through";
    if (style.verticalAlign === "super") return "vertical-align:super";
    if (tag === "div" && !above.isCode && isListing(style)) return "white-space:pre;font-family:monospace";
    if (tag === "ol") return `list-style-type:${style.listStyleType}`;
    return above.isCode && style.userSelect === "none" ? "user-select:none" : "";
  }

  function writeTag(tag, attributes) {
    const pairs = [...attributes].filter(([name]) => /^[\w:.-]+$/.test(name));
    write(`<${tag}${pairs.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("")}>`);
  }

  function writeText(text, state) {
    write(state.keepsLines && !state.isCode ? escaped(text).replaceAll("\n", "<br>") : escaped(text));
    if (state.isHidden || state.isAround) return;
    count(text.replace(/\P{L}+/gu, "").length, state);
    found.hasPlaceholder ||= text.length < 80 && !state.isCode && !state.isInText && LOADING.test(text);
  }

  function count(letters, state) {
    found.letters += letters;
    if (!state.isOverlay) found.lettersInFlow += letters;
  }

  function writeElement(element, above) {
    let tag = get(element, "localName");
    if (LEFT_OUT.test(tag) || (!isTop && /^(head|script)$/.test(tag))) return;
    if (tag === "script" || tag === "math") return write(element.outerHTML);
    if (tag === "svg") return write(element.outerHTML.length < 2000 ? element.outerHTML : "<svg></svg>");
    const attributes = new Map([...get(element, "attributes")].map(({ name, value }) => [name, value]));
    if (attributes.has("data-web-tools-copied")) return; // see scroll.js
    if (above.isHead || tag === "head") {
      writeTag(tag, attributes);
      if (tag === "title") write(escaped(element.text));
      else for (const child of element.children) writeElement(child, { isHead: true });
      return VOID.test(tag) || write(`</${tag}>`);
    }

    const style = getComputedStyle(element), hidden = hiding(element, style, above);
    const isPlaceholder = PLACEHOLDER_CLASS.test(attributes.get("class") ?? "") || attributes.get("aria-busy") === "true";
    if (hidden && isPlaceholder) return;
    const state = {
      isHidden: above.isHidden || !!hidden,
      isInvisible: above.isInvisible || (!!hidden && style.visibility !== "visible"),
      isAround: above.isAround || AROUND_CONTENT.test(tag),
      isOverlay: above.isOverlay || style.position === "fixed" || tag === "dialog",
      isCode: above.isCode || tag === "pre" || tag === "code" || (tag === "div" && isListing(style)),
      keepsLines: tag !== "textarea" && keepsLines(style),
      isInText: /^(a|h\d|li|th)$/.test(tag) || (above.isInText && INLINE.test(tag)),
      paintsText: above.paintsText || style.backgroundClip === "text",
      background: style.backgroundImage !== "none" ? null : isClear(style.backgroundColor) ? above.background : style.backgroundColor,
    };
    const isShown = !state.isHidden && !state.isAround;
    const inner = framed.get(element), children = childrenOf(element);
    const isFilled = inner?.letters > 0 && (hidden || above.isHidden || Math.min(element.offsetWidth, element.offsetHeight) > 10);

    if (!hidden) {
      attributes.delete("hidden");
      if (attributes.has("class")) attributes.set("class", attributes.get("class").replace(HIDING_CLASS, ""));
    }
    const own = tag === "iframe" && !inner ? `height:${element.offsetHeight}px` : meaning(tag, style, above);
    if (hidden || own) attributes.set("style", hidden || own);
    else attributes.delete("style");
    for (const name of isTop ? [] : ["href", "src"]) {
      if (attributes.has(name) && typeof element[name] === "string") attributes.set(name, element[name]);
    }
    if (tag === "frameset") tag = isTop && element === document.body ? "body" : "div";
    else if (isFilled || (!isTop && /^(html|body)$/.test(tag))) tag = "div";

    // Words in boxes of their own would run together.
    const gap = INLINE.test(tag) && !state.isCode && !/^(inline|contents|none)/.test(style.display) ? " " : "";
    const isWritten = tag !== "slot" || hidden;
    const lettersBefore = found.letters;
    write(gap);
    if (isWritten) writeTag(tag, attributes);
    if (isFilled) {
      write(inner.html);
      if (isShown) count(inner.letters, state);
    } else if (!/^(iframe|frame)$/.test(tag)) {
      let isReadable;
      for (const child of children) {
        if (child instanceof Element) writeElement(child, state);
        else if (!(child instanceof Text)) continue;
        else if (!child.data.trim()) write(child.data);
        else if ((isReadable ??= !isUnreadable(element, style, state))) writeText(child.data, state);
      }
    }
    if (isWritten && !VOID.test(tag)) write(`</${tag}>`);
    write(gap);

    if (isShown && inner && element.offsetHeight > 10) found.hasPlaceholder ||= inner.hasPlaceholder;
    if (isShown && found.letters === lettersBefore) {
      found.hasPlaceholder ||= isPlaceholder;
      found.hasGap ||= CONTAINER.test(tag) && !children.length && (attributes.has("id") || attributes.has("class"));
    }
  }

  try {
    if (isTop) write("<!doctype html>");
    const canvas = /dark/.test(document.documentElement && getComputedStyle(document.documentElement).colorScheme);
    if (document.documentElement) writeElement(document.documentElement, { background: isTop && !canvas ? "rgb(255, 255, 255)" : null });
  } catch (error) {
    if (error === limit) return false;
    throw error;
  }
  const html = parts.join("").toWellFormed();
  return { document: performance.timeOrigin, url: location.href, html, isLoaded: document.readyState !== "loading", ...found };
};
