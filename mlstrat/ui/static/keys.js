// The keyboard: which key was meant, and whether it is ours to take.

/** Whether an input method is using the key. Safari and others say so only by this code, for the Enter that confirms. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

const isAboutConnection = (dialog) => dialog.textContent.startsWith("Connection error");

const somethingIsOpen = () => [...document.querySelectorAll("[role=dialog], [role=listbox], [role=menu]")].some((open) => !isAboutConnection(open));

/** Have the next keys come to this node, unless that would close a list or a dialog that is in use. */
export function takeFocus(node) {
  if (!somethingIsOpen()) node.focus({ preventScroll: true });
}

/** Streamlit covers the page when its server is away. Tagging goes on meanwhile, and says so itself. */
function dismissConnectionDialog() {
  const dialog = [...document.querySelectorAll("[role=dialog]")].find(isAboutConnection);
  /** @type {HTMLElement} */ (dialog?.querySelector("button[aria-label=Close]"))?.click();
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
    if (event.altKey || isComposing(event) || !event.key) return;
    if (target.closest?.("input, textarea, select, canvas, [contenteditable]")) return;
    if (somethingIsOpen()) return;
    const pressing = event.key === "Enter" || event.key === " ";
    if (pressing && tabbed && target.closest?.("a, button, summary")) return;
    const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + keyName(event);
    if (handle(key, event) === false) return;
    tabbed = false;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", listener, { signal, capture: true });
  const watch = setInterval(dismissConnectionDialog, 200);
  signal.addEventListener("abort", () => clearInterval(watch));
}
