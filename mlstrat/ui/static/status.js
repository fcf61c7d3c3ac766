// In the sidebar of every page: undo and redo, the reviewer's name for the next visit, and trouble with saving.

import { h } from "./dom.js";
import { historyButtons, historyOf } from "./history.js";
import { outboxOf, saveIndicator } from "./outbox.js";

let hadName = false; // in this tab, which mounts the component afresh for each name

export function mount(root, data, signal, rerunPage) {
  rememberName(data.cookie, data.typedName, signal);
  const history = historyOf(data);
  let asking = false; // the page tells the outcome of a click here; the tagger and the grid tell their own
  const turn = async (verb) => {
    asking = true;
    const outcome = await history.turn(verb);
    asking = false;
    rerunPage(outcome);
  };
  history.addEventListener("turned", () => asking || rerunPage(), { signal });
  const buttons = h(".turns", {}, historyButtons(history, turn, signal, { keys: false }));
  root.append(saveIndicator(outboxOf(data.api), signal, { quiet: true }));
  // The tagger and the grid have their own buttons, with keys.
  const place = () => (history.keyed ? buttons.remove() : buttons.isConnected || root.append(buttons));
  history.addEventListener("named", place, { signal });
  // A page saves what was typed into it while it is being drawn, which gives Undo another step.
  const drawn = new MutationObserver(() => history.refresh());
  drawn.observe(document.querySelector("[data-testid=stApp]"), { attributeFilter: ["data-test-script-state"] });
  signal.addEventListener("abort", () => drawn.disconnect());
  return () => history.refresh();
}

/** The name is kept by the browser, not in the address, which gets passed on to other people. */
function rememberName(cookie, name, signal) {
  const write = () => {
    const life = name ? 365 * 24 * 3600 : 0;
    document.cookie = `${cookie}=${encodeURIComponent(name)}; max-age=${life}; path=/; samesite=lax`;
  };
  // A tab that never had a name must not erase the one that was typed into another.
  if (name || hadName) write();
  hadName = Boolean(name);
  // Written again on leaving, so that a reload keeps this tab's name where another tab has another.
  if (name) addEventListener("pagehide", write, { signal });
}
