// In the sidebar of every page: undo and redo, the reviewer's name for the next visit, and trouble with saving.

import { h } from "./dom.js";
import { historyButtons, historyOf } from "./history.js";
import { outboxOf, saveIndicator } from "./outbox.js";

export function mount(root, data, signal, rerunPage) {
  rememberName(data.cookie, data.typedName, signal);
  const history = historyOf(data);
  const said = h("p.hint", { role: "status" });
  const turn = async (verb) => {
    const outcome = await history.turn(verb);
    said.textContent = outcome.done ? "" : outcome.said;
  };
  history.addEventListener("turned", rerunPage, { signal });
  const buttons = h(".turns", {}, historyButtons(history, turn, signal, { keys: false }), said);
  root.append(saveIndicator(outboxOf(data.api), signal, { quiet: true }));
  // The tagger and the grid have their own buttons, with keys.
  const place = () => (history.keyed ? buttons.remove() : buttons.isConnected || root.append(buttons));
  history.addEventListener("named", place, { signal });
  return () => history.refresh();
}

/** The name is kept by the browser, not in the address, which gets passed on to other people. */
function rememberName(cookie, name, signal) {
  const write = () => {
    const life = name ? 365 * 24 * 3600 : 0;
    document.cookie = `${cookie}=${encodeURIComponent(name)}; max-age=${life}; path=/; samesite=lax`;
  };
  write();
  // Written again on leaving, so that a reload keeps this tab's name where another tab has another.
  if (name) addEventListener("pagehide", write, { signal });
}
