// The line of examples in a queue: those answered, the one on show, and those fetched ahead.

import { afterPaint, newId } from "./dom.js";
import { loadFace } from "./face.js";
import { outboxOf, post } from "./outbox.js";

const SIDE = 1280;
const KEPT_FACES = 6;

export class Deck {
  line = [];
  front = 0; // the first card not yet answered
  at = 0; // the card on show
  batch = null; // the server's latest counts and categories
  error = "";
  #shown = null;
  #painted = false;
  #exhausted = false;
  #undoable = [];
  #passed = new Set();
  #recent = [];
  #syncing = false;
  #stale = false;
  #tab = newId();

  /** `view.show(card, face)` puts a card up; `view.update()` redraws the counts. */
  constructor(data, source, view, signal) {
    Object.assign(this, { data, source, view, signal, outbox: outboxOf(data.api) });
    this.undoKey = `mlstrat:undo:${data.api}:${JSON.stringify(source)}`;
    this.#undoable = JSON.parse(sessionStorage.getItem(this.undoKey) ?? "[]").map((uid) => ({ uid }));
    this.outbox.addEventListener("stored", () => this.sync(), { signal });
    addEventListener("focus", () => this.sync(), { signal });
    addEventListener("pageshow", () => this.sync(), { signal });
    const retry = setInterval(() => (this.error || !this.line[this.front]) && this.sync(), 700);
    const leave = () => {
      sessionStorage.setItem(this.undoKey, JSON.stringify(this.#undoable.slice(-50).map(({ uid }) => uid)));
      post(`${data.api}/release`, { tab: this.#tab }, { keepalive: true }).catch(() => {});
    };
    addEventListener("pagehide", leave, { signal });
    signal.addEventListener("abort", () => (clearInterval(retry), leave()));
    this.sync();
  }

  /** The card that keys apply to: none until its picture is on the screen. */
  get card() {
    return this.#painted ? this.#shown : null;
  }

  get finished() {
    return this.#exhausted && this.at >= this.line.length;
  }

  async sync() {
    this.#stale = true;
    if (this.#syncing) return;
    this.#syncing = true;
    while (this.#stale && !this.signal.aborted) {
      this.#stale = false;
      try {
        await this.#fetch();
        this.error = "";
      } catch (error) {
        this.error = error.status ? error.message : "Waiting for the server…";
      }
      if (this.signal.aborted) return;
      this.#present();
      this.view.update();
      if (this.#recent.length > 24 && this.line.length - this.front > 10) await new Promise((resolve) => setTimeout(resolve, 120));
    }
    this.#syncing = false;
  }

  async #fetch() {
    const started = performance.now();
    const unsent = this.outbox.waiting.filter((decision) => decision.kind !== "note").map(({ id }) => id);
    const keep = [...unsent, ...this.#passed, this.line[this.front]?.id].filter(Boolean);
    // Fast hands get a longer line. A short one leaves a second reviewer close behind, which keeps the sample whole.
    this.#recent = this.#recent.filter((time) => time > started - 2000);
    const want = Math.min(64, 12 + 3 * this.#recent.length);
    const first = !this.batch;
    const body = { source: this.source, tab: this.#tab, want, keep, earlier: first };
    const { cards, earlier, ...batch } = await post(`${this.data.api}/queue`, body, { signal: this.signal });
    if (first) {
      this.line = earlier;
      this.front = this.at = earlier.length;
    }
    const held = this.line.slice(0, this.front + 1);
    const taken = new Set(held.filter((card, i) => i === this.front || card.answered >= started).map(({ id }) => id));
    const ahead = new Map(this.line.slice(this.front + 1).map((card) => [card.id, card]));
    const fresh = cards.filter(({ id }) => !taken.has(id) && !this.#passed.has(id)).map((card) => ({ ...card, ...faceOf(ahead.get(card.id)) }));
    this.line = [...held, ...fresh];
    this.#exhausted = cards.length < want;
    // Counts are kept here as keys are pressed. The server's take over once it has seen every answer.
    if (first || (!unsent.length && !(this.#recent.at(-1) >= started))) this.batch = batch;
    else this.batch.categories = batch.categories.map((theirs) => this.batch.categories.find(({ id }) => id === theirs.id) ?? theirs);
  }

  #face(card) {
    card.loading ??= loadFace(this.data, card, SIDE, this.signal).then((face) => (card.face = face));
    return card.loading;
  }

  #present() {
    const card = this.line[this.at] ?? null;
    if (card !== this.#shown || !card) {
      this.#painted = false;
      if (card && !card.face) {
        this.#face(card).then((face) => {
          for (const same of this.line) if (same.id === card.id) same.face ??= face;
          this.#present();
        });
        this.#shown = null;
        return;
      }
      this.#shown = card;
      this.view.show(card, card?.face);
      // A frame callback runs just before the paint, and no key event comes between the two.
      requestAnimationFrame(() => (this.#painted = this.#shown === card && card !== null));
    }
    afterPaint(() => this.#fetchAhead());
  }

  #fetchAhead() {
    for (const next of this.line.slice(this.at + 1, this.at + Math.min(25, 9 + this.#recent.length))) {
      if (!next.face) this.#face(next).then((face) => (next.face = face));
    }
    for (const old of this.line.slice(0, Math.max(0, this.at - KEPT_FACES)).slice(-50)) old.face = old.loading = undefined;
  }

  send(decision) {
    return this.outbox.send({ ...decision, who: this.data.who });
  }

  /** Store an answer for the card on show, note `changes` on the card, and go on unless told to stay. */
  answer(decision, changes = {}, stay = false) {
    const card = this.card;
    const before = Object.fromEntries(Object.keys(changes).map((key) => [key, card[key]]));
    const first = this.at === this.front;
    this.batch.done += first;
    for (const category of changes.tags ? this.batch.categories : []) {
      category.count += changes.tags.includes(category.id) - (!first && card.tags.includes(category.id));
    }
    Object.assign(card, changes, { answered: performance.now() });
    this.#recent.push(card.answered);
    this.at += !stay;
    this.front += first;
    const uid = this.send({ ...decision, id: card.id });
    this.#undoable.push({ uid, card, before, first });
    this.#present();
    this.view.update();
  }

  /** Go on without an answer. A random sample must not skip, so only corrections are passed over. */
  pass() {
    this.#passed.add(this.card.id);
    this.front += this.at === this.front;
    this.at += 1;
    this.#present();
    this.sync();
  }

  /** Store a decision that is about no card, so that it can be undone in its turn. */
  aside(decision) {
    this.#undoable.push({ uid: this.send(decision), aside: true });
  }

  /** Take back the last answer, and show its card again. Gives false if there is none. */
  undo() {
    const last = this.#undoable.pop();
    if (!last) return false;
    this.send({ kind: "undo", target: last.uid });
    if (last.aside) return true;
    this.#shown = null;
    this.#painted = false;
    if (last.card) {
      Object.assign(last.card, last.before);
      this.at = this.line.lastIndexOf(last.card);
      if (last.first) this.front = this.at;
      for (const { id } of this.line.slice(this.front)) this.#passed.delete(id);
      this.#present();
    } else {
      this.outbox.drained().then(() => this.view.restart()); // from before a reload: only the server knows the card
    }
    return true;
  }

  step(by) {
    const to = this.at + by;
    if (to < 0 || to > this.front) return false;
    this.at = to;
    this.#present();
    return true;
  }
}

const faceOf = (card) => (card ? { face: card.face, loading: card.loading } : {});
