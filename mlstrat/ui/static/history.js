// The reviewer's one undo history. It lives on the server; this knows the names of the next steps, and turns them.

import { button, h, kbd, refill } from "./dom.js";
import { outboxOf, post } from "./outbox.js";

/** @type {Map<string, History>} */
const histories = new Map();
const DONE = { undo: "Undid", redo: "Redid" };

export function historyOf({ api, who }) {
  const key = JSON.stringify([api, who]);
  if (!histories.has(key)) histories.set(key, new History(api, who));
  return histories.get(key);
}

/** Fires "named" when the next steps change, and "turned" after an undo or a redo. */
class History extends EventTarget {
  steps = { undo: null, redo: null };
  keyed = 0; // how many components on the page have buttons with keys
  #asking = null;
  #outdated = false;
  #turning = Promise.resolve(null);

  constructor(api, who) {
    super();
    this.api = api;
    this.who = who;
    this.outbox = outboxOf(api);
    this.outbox.addEventListener("stored", () => this.refresh());
  }

  refresh() {
    this.#outdated = true;
    this.#asking ??= this.#ask().finally(() => (this.#asking = null));
    return this.#asking;
  }

  async #ask() {
    while (this.#outdated) {
      this.#outdated = false;
      this.steps = await post(`${this.api}/history`, { who: this.who }).catch(() => this.steps);
      this.dispatchEvent(new Event("named"));
    }
  }

  /** Undo or redo the step that is named. Resolves to {said, done, example}. Presses are taken in turn. */
  turn(verb) {
    return (this.#turning = this.#turning.then(() => this.#turn(verb)));
  }

  /** @returns {Promise<{ said: string, done?: boolean, example?: string | null }>} */
  async #turn(verb) {
    const offline = { said: `Cannot ${verb} while the server is not answering.` };
    if (!(await this.outbox.sent())) return offline;
    await this.#asking;
    const step = this.steps[verb];
    if (!step) return { said: `Nothing to ${verb}` };
    try {
      const { title, example } = await post(`${this.api}/${verb}`, { who: this.who, step: step.id });
      this.dispatchEvent(new Event("turned"));
      return { said: `${DONE[verb]} the ${title}`, done: true, example };
    } catch (error) {
      return error.status ? { said: error.message } : offline;
    } finally {
      await this.refresh();
    }
  }
}

/** Undo, with the name of its step, and redo. Both keep their places, so that a second click does the same again. */
export function historyButtons(history, turn, signal, { keys = true } = {}) {
  const title = h("span.step");
  const buttons = {
    undo: button(".action.turn.undo", () => turn("undo"), { repeats: true }, keys && kbd("U"), h("span", {}, "Undo", title)),
    redo: button(".action.turn.redo", () => turn("redo"), { repeats: true }, "↷"),
  };
  const draw = () => {
    refill(title, history.steps.undo && ` ${history.steps.undo.title}`);
    for (const [verb, node] of Object.entries(buttons)) {
      const step = history.steps[verb];
      const name = `${verb === "undo" ? "Undo" : "Redo"} ${step?.title ?? ""}`.trim();
      if (node.ariaLabel !== name) Object.assign(node, { ariaLabel: name, title: name + (keys && verb === "redo" ? " (Shift+U)" : ""), disabled: !step });
    }
  };
  history.addEventListener("named", draw, { signal });
  const poll = setInterval(() => document.hidden || history.refresh(), 2000);
  const count = (by) => ((history.keyed += keys ? by : 0), history.dispatchEvent(new Event("named")));
  signal.addEventListener("abort", () => (clearInterval(poll), count(-1)));
  count(1);
  history.refresh();
  return Object.values(buttons);
}

/** Which of the two a key asks for, if any. */
export function historyVerb(key, event) {
  if (key === "Ctrl+y") return "redo";
  if (key === "u" || key === "Ctrl+z") return event.shiftKey ? "redo" : "undo";
}
