// As much of a browser as the deck and the outbox need. Nothing in it happens by itself: a test answers each
// request, paints each frame and moves the clock.

import { webcrypto } from "node:crypto";

// Node 18 lacks these two. The outbox uses crypto as it loads, so a test imports this module first.
globalThis.crypto ??= webcrypto;
globalThis.CustomEvent ??= class extends Event {
  constructor(type, { detail }) {
    super(type);
    this.detail = detail;
  }
};

/** Lets every promise that can settle do so. */
export const settle = () => new Promise((resolve) => setImmediate(resolve));

/** Its items are its only own properties, because the outbox lists them with Object.keys. */
export class Storage {
  getItem(key) {
    return Object.hasOwn(this, key) ? this[key] : null;
  }

  setItem(key, value) {
    this[key] = String(value);
  }

  removeItem(key) {
    delete this[key];
  }
}

export class FullStorage extends Storage {
  setItem() {
    throw new Error("The quota is exceeded.");
  }
}

/** A request that stays in flight until the test ends it in one of three ways. */
class Request {
  open = true;

  constructor(url, body, resolve, reject) {
    this.route = url.split("/").at(-1);
    this.body = JSON.parse(body);
    const end = (how) => {
      this.open = false;
      how();
      return settle();
    };
    this.reply = (json) => end(() => resolve({ ok: true, json: async () => structuredClone(json) }));
    this.fail = (status, text) => end(() => resolve({ ok: false, status, text: async () => text }));
    this.drop = () => end(() => reject(new TypeError("Failed to fetch")));
  }
}

/** Making one replaces the globals, and so ends the page before it. To reload, pass that page's storage. */
export class Browser {
  /** The ids of the examples whose pictures wait for `deliverPicture`. */
  slowPictures = new Set();
  #decoding = new Map();
  #requests = [];
  #frames = [];
  #timers = new Set();
  #now = 0;

  constructor(storage = new Storage()) {
    this.storage = storage;
    this.window = new EventTarget();
    const clear = (timer) => void this.#timers.delete(timer);
    const globals = {
      localStorage: storage,
      document: { hidden: false, querySelector: () => null, createElement: () => this.#element() },
      addEventListener: (...args) => this.window.addEventListener(...args),
      fetch: (url, { body }) => new Promise((resolve, reject) => this.#requests.push(new Request(url, body, resolve, reject))),
      requestAnimationFrame: (work) => this.#frames.push(work),
      // As on a real clock, no two readings are the same.
      performance: { now: () => (this.#now += 0.001) },
      setTimeout: (work, delay) => this.#timer(work, delay, false),
      setInterval: (work, delay) => this.#timer(work, delay, true),
      clearTimeout: clear,
      clearInterval: clear,
    };
    for (const [name, value] of Object.entries(globals)) {
      Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
    }
  }

  #timer(work, delay, repeats) {
    const timer = { work, delay, repeats, due: this.#now + delay };
    this.#timers.add(timer);
    return timer;
  }

  #element() {
    const node = { dataset: {}, classList: { add() {}, toggle() {} }, replaceChildren() {} };
    node.setAttribute = (name, value) => (node[name] = value);
    node.decode = async () => {
      const id = new URLSearchParams(node.src.split("?")[1]).get("id");
      if (this.slowPictures.has(id)) await new Promise((resolve) => this.#decoding.set(id, resolve));
    };
    return node;
  }

  deliverPicture(id) {
    this.#decoding.get(id)();
    return settle();
  }

  /** The requests to this route that have no reply yet. */
  inFlight(route) {
    return this.#requests.filter((request) => request.open && request.route === route);
  }

  /** The one request in flight to this route. */
  request(route) {
    const found = this.inFlight(route);
    if (found.length !== 1) throw new Error(`Expected one request to "${route}", but there are ${found.length}.`);
    return found[0];
  }

  /** Draws a frame, and runs the work that waits for one. */
  paint() {
    for (const work of this.#frames.splice(0)) work();
    return this.wait(10);
  }

  /** Moves the clock on, and runs each timer that is then due once. */
  wait(milliseconds) {
    this.#now += milliseconds;
    for (const timer of [...this.#timers].filter(({ due }) => due <= this.#now)) {
      if (timer.repeats) timer.due = this.#now + timer.delay;
      else this.#timers.delete(timer);
      timer.work();
    }
    return settle();
  }
}
