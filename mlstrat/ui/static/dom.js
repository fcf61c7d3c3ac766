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

/** A button that leaves the keyboard focus where it is when clicked. */
export function button(spec, onclick, props, ...children) {
  const onmousedown = (event) => event.preventDefault();
  return h(`button${spec}`, { type: "button", onclick, onmousedown, ...props }, ...children);
}

export const action = (key, text, onclick, spec = "") => button(`.action${spec}`, onclick, {}, kbd(key), text);

export const number = (value) => value.toLocaleString("en-US");

export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const className = (label) => label ?? "excluded";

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

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(12));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Digits go by position, as some layouts shift them; letters by meaning, unless the layout is not Latin. */
function keyName(event) {
  if (event.key === "?" || (event.key === "/" && event.shiftKey && !event.code.startsWith("Digit"))) return "?";
  const digit = /^Digit(\d)$/.exec(event.code);
  if (digit) return digit[1];
  if (/^[a-z]$/i.test(event.key)) return event.key.toLowerCase();
  const letter = event.key.length === 1 && /^Key([A-Z])$/.exec(event.code);
  return letter ? letter[1].toLowerCase() : event.key;
}

/** Give `handle` the keys that nothing else on the page needs. It returns false for those it has no use for. */
export function onKeys(signal, handle) {
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false), { signal, capture: true });
  const listener = (event) => {
    const target = event.composedPath()[0];
    if (event.key === "Tab") tabbed = true;
    if (event.altKey || event.isComposing || !event.key) return;
    if (target.closest?.("input, textarea, select, canvas, [contenteditable]")) return;
    if (document.querySelector("[role=dialog], [role=listbox], [role=menu]")) return;
    const pressing = event.key === "Enter" || event.key === " ";
    if (pressing && tabbed && target.closest?.("a, button, summary")) return;
    const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + keyName(event);
    if (handle(key, event) === false) return;
    tabbed = false;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", listener, { signal, capture: true });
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

/** @param {"" | `.${string}`} spec */
export function modal(parent, spec, ...children) {
  const dialog = h(`dialog${spec}`, {}, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  parent.append(dialog);
  dialog.showModal();
  return dialog;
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
