// The line of examples in a queue: those answered, the one on show, and those fetched ahead.

import { afterPaint } from "./dom.js";
import { loadMedia } from "./media.js";
import { outboxOf, post, signer, TAB } from "./outbox.js";
/** @import { Batch, Decision, DeckCard, QueueReply, Source, TaggerData } from "./types.js" */

const SIDE = 1280;
const KEPT_MEDIA = 6;
const HEARTBEAT = 2000;
const IDLE = 30000; // after this long without a key, the tab stops renewing its hold on its examples

/** A tab's decks share one hold on the server, so the next must not ask before the last has let go. */
const releases = new Map(); // by project

export class Deck {
  /** @type {DeckCard[]} */
  line = [];
  front = 0; // the first card not yet answered
  at = 0; // the card on show
  /** @type {Batch | null} */
  batch = null; // the server's latest counts and categories
  error = "";
  unseen = 0; // cards that were passed over while they waited for a store
  refused = false; // the server no longer knows what was asked for, such as a run that was renamed
  /** @type {DeckCard | null} */
  #shown = null;
  #painted = false;
  #exhausted = false;
  #paused = 0;
  #restarts = 0;
  #wanted = null; // the example to show after a restart
  #active = performance.now();
  #synced = 0;
  #passed = new Set();
  #recent = [];
  #syncing = false;
  #stale = false;

  /**
   * `view.show(card, media)` puts a card up; `view.prepare(media)` gets the next; `view.update()` redraws the counts.
   * @param {TaggerData} data
   * @param {Source} source
   * @param {{ show(card: DeckCard | null, media?: HTMLElement): void, prepare?(media: HTMLElement): void, update(): void }} view
   * @param {AbortSignal} signal
   */
  constructor(data, source, view, signal) {
    this.data = data;
    this.source = source;
    this.view = view;
    this.signal = signal;
    this.outbox = outboxOf(data.api);
    this.outbox.addEventListener("stored", () => this.sync(), { signal });
    this.outbox.addEventListener("refused", () => this.restart(), { signal });
    const wake = () => (this.#active = performance.now());
    for (const event of ["keydown", "pointerdown", "pointermove"]) addEventListener(event, wake, { signal, capture: true, passive: true });
    for (const event of ["focus", "pageshow"]) addEventListener(event, () => (wake(), this.sync()), { signal });
    // The heartbeat also tells a server that has restarted which examples this tab holds.
    const beat = setInterval(() => {
      const now = performance.now();
      const due = !document.hidden && now - this.#active < IDLE && now - this.#synced > HEARTBEAT;
      if (due || this.error || !this.line[this.front]) this.sync();
    }, 700);
    const leave = () => releases.set(data.api, post(`${data.api}/release`, { tab: TAB }, { keepalive: true }).catch(() => {}));
    addEventListener("pagehide", leave, { signal });
    signal.addEventListener("abort", () => (clearInterval(beat), leave()));
    this.sync();
  }

  /** The card that keys apply to: none until its picture is on the screen. */
  get card() {
    return this.#painted && !this.#paused ? this.#shown : null;
  }

  get finished() {
    return this.#exhausted && this.at >= this.line.length;
  }

  get putOff() {
    return this.#passed.size;
  }

  async sync() {
    this.#stale = true;
    if (this.#syncing) return;
    this.#syncing = true;
    while (this.#stale && !this.signal.aborted) {
      this.#stale = false;
      try {
        await this.#fetch();
        [this.error, this.refused] = ["", false];
      } catch (error) {
        this.error = error.status ? error.message : "The server is not answering.";
        this.refused = error.status === 400;
      }
      if (this.signal.aborted) return;
      if (!this.#paused && (this.batch || !this.#shown)) this.#present();
      this.view.update();
      if (this.#recent.length > 24 && this.line.length - this.front > 10) await new Promise((resolve) => setTimeout(resolve, 120));
    }
    this.#syncing = false;
  }

  async #fetch() {
    if (!this.batch && releases.has(this.data.api)) await releases.get(this.data.api);
    const [started, restarts] = [(this.#synced = performance.now()), this.#restarts];
    const unsent = this.outbox.waiting.filter((decision) => decision.kind !== "note").map(({ id }) => id);
    const keep = [...unsent, this.line[this.front]?.id].filter(Boolean);
    // Fast hands get a longer line. A short one leaves a second reviewer close behind, which keeps the sample whole.
    this.#recent = this.#recent.filter((time) => time > started - 2000);
    const want = Math.min(64, 12 + 3 * this.#recent.length);
    const first = !this.batch;
    const body = { source: this.source, who: this.data.who, tab: TAB, want, keep, put_off: [...this.#passed], earlier: first, first: this.#wanted };
    /** @type {QueueReply} */
    const { cards, earlier, ...batch } = await post(`${this.data.api}/queue`, body, { signal: this.signal });
    if (restarts !== this.#restarts) return;
    if (first) {
      const position = earlier.findLastIndex(({ id }) => id === this.#wanted);
      [this.line, this.front, this.at] = [earlier, earlier.length, position < 0 ? earlier.length : position];
      this.#wanted = null;
    }
    const held = this.line.slice(0, this.front + 1);
    const taken = new Set(held.filter((card, i) => i === this.front || card.answered >= started).map(({ id }) => id));
    const ahead = new Map(this.line.slice(this.front + 1).map((card) => [card.id, card]));
    const fresh = cards.filter(({ id }) => !taken.has(id) && !this.#passed.has(id)).map((card) => ({ ...card, ...mediaOf(ahead.get(card.id), card) }));
    this.line = [...held, ...fresh];
    this.#exhausted = cards.length < want;
    // Progress is counted here as keys are pressed. The server's count takes over once it has seen every answer.
    if (first || (!unsent.length && !(this.#recent.at(-1) >= started))) this.batch = batch;
    else this.batch.categories = batch.categories;
  }

  /** Forget the line and fetch it afresh, showing this example if the queue has it. */
  restart(example = null) {
    this.#restarts += 1;
    [this.line, this.front, this.at, this.batch, this.#wanted] = [[], 0, 0, null, example];
    this.#painted = this.#exhausted = false;
    if (example === null) this.#passed.clear(), (this.unseen = 0);
    else this.#passed.delete(example);
    this.sync();
  }

  /** Until `work` is over no key applies to a card, and a reply brings up none that `work` may take away again. */
  async pausedFor(work) {
    this.#paused += 1;
    try {
      return await work();
    } finally {
      this.#paused -= 1;
      if (!this.#paused && this.batch) this.#present();
    }
  }

  /** @param {DeckCard} card */
  #media(card) {
    card.loading ??= loadMedia(this.data, card, SIDE, this.signal).then((media) => (card.media = media));
    return card.loading;
  }

  #present() {
    const card = this.line[this.at] ?? null;
    if (card !== this.#shown || !card) {
      this.#painted = false;
      if (card && !card.media) {
        this.#media(card).then((media) => {
          for (const same of this.line) if (same.id === card.id && same.run === card.run) same.media ??= media;
          this.#present();
        });
        this.#shown = null;
        return;
      }
      this.#shown = card;
      this.view.show(card, card?.media);
      // A frame callback runs just before the paint, and no key event comes between the two.
      requestAnimationFrame(() => (this.#painted = card !== null && this.#shown === card && this.line[this.at] === card));
    }
    afterPaint(() => this.#fetchAhead());
  }

  #fetchAhead() {
    for (const next of this.line.slice(this.at + 1, this.at + Math.min(25, 9 + this.#recent.length))) {
      if (!next.media) this.#media(next).then((media) => (next.media = media));
    }
    const upcoming = this.line[this.at + 1];
    upcoming?.loading?.then((media) => this.#shown && upcoming.loading === this.line[this.at + 1]?.loading && this.view.prepare?.(media));
    for (const old of this.line.slice(0, Math.max(0, this.at - KEPT_MEDIA)).slice(-50)) old.media = old.loading = undefined;
  }

  /** @param {Decision} decision */
  send(decision) {
    this.outbox.send({ ...decision, who: signer(this.data) });
  }

  /**
   * Store an answer for the card on show, note `changes` on the card, and go on unless told to stay.
   * @param {Decision} decision
   * @param {Partial<DeckCard>} changes
   */
  answer(decision, changes = {}, stay = false) {
    const card = this.card;
    const first = this.at === this.front;
    if (first) this.batch.done += 1;
    Object.assign(card, changes, { answered: performance.now() });
    this.#recent.push(card.answered);
    if (!stay) this.at += 1;
    if (first) this.front += 1;
    this.send({ ...decision, id: card.id, shown: card.shown, run: card.run, current: this.source.pool === "changed" });
    this.#present();
    this.view.update();
  }

  /** Go on without an answer. A random sample must not skip, so only corrections, and what could not be shown, are passed over. */
  pass() {
    this.#passed.add(this.card.id);
    if (this.at === this.front) this.front += 1;
    this.at += 1;
    this.#present();
    this.sync();
  }

  step(by) {
    const to = this.at + by;
    if (to < 0 || to > this.front) return false;
    this.at = to;
    this.#present();
    return true;
  }
}

/**
 * What was loaded for an example while it waited in the line, unless it now comes with another run's output.
 * @param {DeckCard | undefined} before
 * @param {DeckCard} now
 */
const mediaOf = (before, now) => (before?.run === now.run ? { media: before.media, loading: before.loading } : {});
