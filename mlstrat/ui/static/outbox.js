// Decisions wait in localStorage until the server has them on disk. Each is a key of its own, so that tabs
// never overwrite each other, and any tab sends them all: the server stores a decision once.

import { afterPaint, button, counted, fill, h, newId } from "./dom.js";
/** @import { Decision, DecisionsReply } from "./types.js" */

/** @type {Map<string, Outbox>} */
const outboxes = new Map();

/** A tab holds one line of examples at a time. It may change its own answers, but not another's that it has not seen. */
export const TAB = newId();

/** The name that is in the Reviewer box now. The page's own `who` lags behind one that was just typed. */
export function signer(data) {
  const box = /** @type {HTMLInputElement} */ (document.querySelector(".st-key-reviewer-box input"));
  return box ? box.value.trim() || box.placeholder : data.who;
}

export function outboxOf(api) {
  if (!outboxes.has(api)) outboxes.set(api, new Outbox(api));
  return outboxes.get(api);
}

export async function post(url, body, options = {}) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body), ...options });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

/** Fires "change", "stored", "refused", and "notice" with a sentence about a decision that was stored. */
export class Outbox extends EventTarget {
  #memory = new Map(); // also holds what did not fit in localStorage
  #refusedInMemory = []; // the refusals that did not fit there
  #sending = false;
  #clock = 0;
  trouble = "";

  constructor(api) {
    super();
    this.api = api;
    this.prefix = `mlstrat:waiting:${api}:`;
    this.refusedKey = `mlstrat:refused:${api}`;
    setInterval(() => this.flush(), 1000);
    addEventListener("beforeunload", (event) => {
      if ([...this.#memory.keys()].some((key) => localStorage.getItem(key) === null)) event.preventDefault();
    });
    this.flush();
  }

  #keys() {
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return [...new Set([...stored, ...this.#memory.keys()])].sort();
  }

  #read(key) {
    return this.#memory.get(key) ?? JSON.parse(localStorage.getItem(key));
  }

  get size() {
    return this.#keys().length;
  }

  /** @returns {Decision[]} */
  get waiting() {
    return this.#keys().map((key) => this.#read(key)).filter(Boolean);
  }

  /** @returns {{ reason: string, decision: Decision }[]} */
  get refused() {
    return [...JSON.parse(localStorage.getItem(this.refusedKey) ?? "[]"), ...this.#refusedInMemory];
  }

  #setAside(refusals) {
    try {
      localStorage.setItem(this.refusedKey, JSON.stringify([...this.refused, ...refusals]));
      this.#refusedInMemory = [];
    } catch {
      this.#refusedInMemory.push(...refusals);
    }
  }

  dismissRefused() {
    localStorage.removeItem(this.refusedKey);
    this.#refusedInMemory = [];
  }

  /** @param {Decision} decision */
  send(decision) {
    this.#clock = Math.max(Date.now(), this.#clock + 1);
    const whole = { ...decision, uid: newId(), tab: TAB, at: this.#clock };
    const key = `${this.prefix}${whole.at}:${whole.uid}`;
    this.#memory.set(key, whole);
    try {
      localStorage.setItem(key, JSON.stringify(whole));
    } catch {
      // Storage is full. The decision is still sent from memory, and leaving the page asks first.
    }
    this.dispatchEvent(new Event("change"));
    afterPaint(() => this.flush());
  }

  async flush() {
    if (this.#sending) return;
    this.#sending = true;
    try {
      for (let keys; (keys = this.#keys().slice(0, 50)).length; ) {
        const decisions = keys.map((key) => this.#read(key)).filter(Boolean);
        /** @type {DecisionsReply} */
        const { refused, notices } = await post(`${this.api}/decisions`, decisions, { signal: AbortSignal.timeout(90000) });
        // One that can never be stored is set aside, and shown, so that it does not hold up the rest.
        const aside = refused.map(({ position, reason }) => ({ reason, decision: decisions[position] }));
        for (const key of keys) {
          localStorage.removeItem(key);
          this.#memory.delete(key);
        }
        if (aside.length) this.#setAside(aside);
        this.trouble = "";
        this.dispatchEvent(new Event("change"));
        this.dispatchEvent(new Event("stored"));
        if (aside.length) this.dispatchEvent(new Event("refused"));
        if (notices.length) this.dispatchEvent(new CustomEvent("notice", { detail: notices.at(-1) }));
      }
    } catch (error) {
      this.trouble = error.status ? error.message : "The server is not answering.";
    } finally {
      this.#sending = false;
      this.dispatchEvent(new Event("change"));
    }
  }

  /** Give `say` the sentence of every "notice". */
  onNotice(say, signal) {
    this.addEventListener("notice", (event) => say(/** @type {CustomEvent<string>} */ (event).detail), { signal });
  }

  /** Resolves to true once nothing is waiting, or to false if that cannot be sent now. */
  async sent() {
    this.flush();
    while (this.size && (this.#sending || !this.trouble)) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    }
    return !this.size;
  }
}

/**
 * Says whether everything is on disk. A save that takes a moment does not make it flicker.
 * @param {Outbox} outbox
 */
export function saveIndicator(outbox, signal, { quiet = false } = {}) {
  const node = h(".saved", { role: "status" });
  let shown, timer;
  const download = () => {
    const href = URL.createObjectURL(new Blob([JSON.stringify(outbox.refused, null, 1)]));
    h("a", { href, download: "mlstrat-refused.json" }).click();
    outbox.dismissRefused();
    draw();
  };
  const draw = (slow) => {
    const [size, refused] = [outbox.size, outbox.refused];
    const state = refused.length ? "refused" : !size ? "saved" : outbox.trouble ? "unsaved" : "saving";
    node.dataset.state = state;
    if (state === "saving" && slow !== true && shown === "saved") return void (timer ??= setTimeout(draw, 400, true));
    timer = clearTimeout(timer);
    const text = {
      saved: "✓ Saved",
      saving: `● Saving ${size}`,
      unsaved: `● ${size} unsaved, kept in this browser. ${outbox.trouble}`,
      refused: `✕ ${counted(refused.length, "change")} refused: ${refused.at(-1)?.reason} `,
    }[state];
    shown = state;
    if (node.firstChild?.nodeValue === text) return;
    node.className = `saved is-${state}`;
    node.hidden = quiet && (state === "saved" || state === "saving");
    fill(node, text, state === "refused" && button(".link", download, {}, "Download and dismiss"));
  };
  outbox.addEventListener("change", draw, { signal });
  draw();
  return node;
}
