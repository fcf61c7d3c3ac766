// Small helpers for the page. Text only ever enters it as text nodes.

/** @import { ElementOf } from "./types.js" */

/**
 * Make an element from a tag and classes, such as "span.hint". Without a tag it is a div.
 * @template {string} Spec
 * @param {Spec} spec
 * @returns {ElementOf<Spec>}
 */
export function h(spec, props = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(props)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined && value !== null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child));
  return node;
}

/** Leaves the node alone if its text would stay the same, so that the browser draws no frame for nothing. */
export function refill(node, ...children) {
  const next = h("div", {}, ...children);
  if (next.textContent !== node.textContent) node.replaceChildren(...next.childNodes);
}

export const kbd = (key) => h("kbd", {}, key);

const DOUBLE_CLICK = 500; // the usual longest gap between its two clicks, in milliseconds
let lastClick = -Infinity;

/**
 * A button that does not take the keyboard focus, but does end any typing, so that the next keys are shortcuts again.
 * The second half of a double click does nothing, as it would act on what the first has brought up, unless it `repeats`.
 */
export function button(spec, act, { repeats = false, ...props }, ...children) {
  const onmousedown = (event) => {
    event.preventDefault();
    for (const scope of [event.currentTarget.getRootNode(), document]) {
      if (scope.activeElement?.matches("input, textarea")) scope.activeElement.blur();
    }
  };
  const onclick = (event) => {
    if (!repeats && event.detail > 1 && event.timeStamp - lastClick < DOUBLE_CLICK) return;
    lastClick = event.timeStamp;
    act(event);
  };
  return h(`button${spec}`, { type: "button", onclick, onmousedown, ...props }, ...children);
}

export const action = (key, text, onclick, spec = "") => button(`.action${spec}`, onclick, {}, kbd(key), text);

export const number = (value) => value.toLocaleString("en-US");

export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const localTime = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const className = (label) => (label ?? "excluded") || "(nothing)";

/** Requests wait for the frame, which they would slow on a machine that also runs the server. */
export const afterPaint = (work) => requestAnimationFrame(() => setTimeout(work, 10));

/** This page's address with these parameters changed. null removes one. */
export function addressWith(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url;
}

/** Change the address without adding a step to the browser's Back button. */
export const noteInAddress = (changes) => history.replaceState(history.state, "", addressWith(changes));

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Keep `--above` at the height of all that is not this node, so that it can fill the rest of the window. */
export function fillWindow(node, signal) {
  const page = node.getRootNode().host.closest("[data-testid=stMainBlockContainer]");
  const measure = () => {
    const above = node.getBoundingClientRect().top - page.getBoundingClientRect().top;
    node.style.setProperty("--above", `${Math.ceil(above) + 16}px`);
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(measure));
  observer.observe(page);
  signal.addEventListener("abort", () => observer.disconnect());
  measure();
}

/**
 * A click outside closes it, unless its `onclick` is replaced.
 * @param {"" | `.${string}`} spec
 */
export function modal(parent, spec, ...children) {
  const dialog = h(`dialog${spec}`, {}, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.onclick = (event) => event.target === dialog && dialog.close();
  parent.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A function that takes the dialog away and passes on its answer. Only the first call counts. */
export function answerOnce(dialog, chosen) {
  let done = false;
  return (answer) => {
    if (done) return;
    done = true;
    dialog.close();
    dialog.remove();
    chosen(answer);
  };
}

export function showHelp(parent, keys) {
  const rows = keys.flatMap(([combos, text]) => [h("dt", {}, combos.split(" ").map(kbd)), h("dd", {}, text)]);
  const body = h(".sheet", { tabindex: -1, autofocus: "" }, h("h2", {}, "Keys"), h("dl.keys", {}, rows));
  const dialog = modal(parent, "", body);
  dialog.addEventListener("keydown", (event) => event.key === "?" && dialog.close());
}

export function toaster() {
  const node = h(".toast", { role: "status" });
  let timer;
  const say = (text) => {
    node.textContent = text;
    clearTimeout(timer);
    timer = setTimeout(() => (node.textContent = ""), Math.max(3000, 90 * text.length));
  };
  return { node, say };
}
