// A page of examples as a grid or as rows, for tagging many at once.

import { CLIP_KEYS, clipKey } from "./audio.js";
import { showDetail } from "./detail.js";
import { action, addressWith, button, counted, fill, fillWindow, h, kbd, newId, noteInAddress, number, showHelp, toaster } from "./dom.js";
import { isWaiting } from "./fetching.js";
import { historyButtons, historyOf, historyVerb } from "./history.js";
import { onKeys, takeFocus } from "./keys.js";
import { outboxOf, post, saveIndicator, signer } from "./outbox.js";
import { pickCategory } from "./picker.js";
import { mark, noteOf, row, showsAll, tile, tileTitle } from "./tiles.js";
/** @import { GridData, Page } from "./types.js" */

const [TILE_WIDTH, TILE_HEIGHT, GAP] = [128, 128, 8];
const ROW_GAP = 4;
const NOTES_A_PAGE = 200;
const HELP = [
  ["← ↑ → ↓", "Move; with Shift, select along the way"],
  ["Space", "Select or deselect; Shift+click selects a range"],
  ["Ctrl+A", "Select all that match, on every page"],
  ["Esc", "Select nothing"],
  ["1 … 9", "Tag the selection, or untag it if all have the tag"],
  ["A", "Tag the selection with another category, or a new one"],
  ["U", "Undo your last change, on whichever page it was made"],
  ["Shift+U", "Redo it"],
  ["Enter", "Open the example, as a double click does"],
  ["M", "More like the one selected last"],
  ["PgUp PgDn", "Turn the page"],
  ["Shift+Enter", "Confirm an unfiltered page as reviewed"],
];

export function mount(root, data, signal, rerunPage) {
  const grid = new Grid(root, data, signal, rerunPage);
  return () => grid.load();
}

class Grid {
  /** @type {Partial<Page>} */
  page = { cards: [], total: 0, categories: [], headings: [] };
  selected = new Map(); // each selected example's tags, since it may be on another page
  start = Math.min(1e9, Math.max(0, parseInt(new URLSearchParams(location.search).get("start")) - 1 || 0)); // the address counts from 1
  cursor = 0;
  anchor = 0;
  tiles = new Map();
  loads = 0;

  /**
   * @param {HTMLElement} root
   * @param {GridData} data
   * @param {AbortSignal} signal
   */
  constructor(root, data, signal, rerunPage) {
    this.rerunPage = rerunPage;
    this.root = root;
    this.data = data;
    this.signal = signal;
    this.outbox = outboxOf(data.api);
    this.toast = toaster();
    this.history = historyOf(data);
    this.turns = historyButtons(this.history, (verb) => this.#turnHistory(verb), signal);
    this.outbox.onNotice(this.toast.say, signal);
    this.said = h("span.count");
    this.bar = h(".chips");
    this.foot = h(".foot");
    this.late = h(".late-categories");
    this.cells = h(".cells", { role: "grid", "aria-multiselectable": true, "aria-label": "Examples" });
    const top = h(".top", {}, this.said, this.bar, saveIndicator(this.outbox, signal), action("?", "Keys", () => this.#help(), ".quiet"));
    this.node = h(".browser.unloaded", { tabindex: -1 }, top, this.cells, this.late, this.foot, this.toast.node);
    this.cells.classList.toggle("pairs", data.filter.near_duplicates && !data.rowHeight);
    this.cells.classList.toggle("rows", data.rowHeight > 0);
    this.cells.classList.toggle("tall", data.rowHeight >= 90);
    this.cells.classList.toggle("scrolls", data.filter.by_notes);
    root.append(this.node);
    fillWindow(this.node, signal);
    const sizes = new ResizeObserver(() => this.#fit());
    sizes.observe(this.cells);
    signal.addEventListener("abort", () => sizes.disconnect());
    addEventListener("focus", () => this.load(), { signal });
    onKeys(signal, (key, event) => !root.querySelector("dialog[open]") && this.#key(key, event));
    this.cells.append(h("p.empty", {}, "Looking…"));
    this.#fit();
    // After a filter is chosen, the next keys are meant for the examples.
    takeFocus(this.node);
    const example = new URLSearchParams(location.search).get("example");
    if (example) showDetail(this, example);
  }

  /** A page holds what fits, so that confirming it never covers an example below the fold. Notes scroll instead. */
  #fit() {
    const [{ clientWidth, clientHeight }, { rowHeight, filter }] = [this.cells, this.data];
    const fitting = Math.max(2, Math.floor((clientWidth + GAP) / (TILE_WIDTH + GAP)));
    const columns = rowHeight ? 1 : fitting - (filter.near_duplicates ? fitting % 2 : 0);
    const [height, gap] = rowHeight ? [rowHeight, ROW_GAP] : [TILE_HEIGHT, GAP];
    const rows = filter.by_notes ? NOTES_A_PAGE : Math.max(1, Math.floor((clientHeight + gap) / (height + gap)));
    if (!clientWidth || (columns === this.columns && columns * rows === this.size)) return;
    this.columns = columns;
    this.size = columns * rows;
    if (!filter.by_notes) this.cells.style.gridTemplate = `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))`;
    this.load();
  }

  ask(what, body) {
    return post(`${this.data.api}/${what}`, { filter: this.data.filter, who: this.data.who, ...body });
  }

  async load() {
    const load = ++this.loads;
    try {
      if (!(await this.outbox.sent()) && this.page.cards.length) return this.#loadOnceStored();
      const page = await this.ask("page", { start: this.start, size: this.size });
      if (load !== this.loads) return;
      if (!page.cards.length && this.start) return this.#turnTo(Math.floor(Math.max(0, page.total - 1) / this.size) * this.size);
      this.page = page;
      this.node.classList.remove("unloaded");
      if (!this.signal.aborted) noteInAddress({ start: this.start ? this.start + 1 : null });
      for (const { id, tags } of page.cards) if (this.selected.has(id)) this.selected.set(id, tags);
    } catch (error) {
      // A run or a class may have been renamed elsewhere. The page finds out, and says so.
      if (error.status === 400 && !this.node.classList.contains("unloaded")) this.rerunPage();
      this.node.classList.add("unloaded");
      return fill(this.cells, h("p.empty", { role: "alert" }, error.status ? error.message : "The server is not answering."));
    }
    this.tiles = new Map(this.page.cards.map((card) => [card.id, this.#tileFor(card)]));
    const scrolled = this.cells.scrollTop;
    const headed = [...this.tiles.values()].flatMap((node, i) => [this.#heading(i), node]);
    fill(this.cells, headed.length ? headed : h("p.empty", {}, this.data.empty));
    this.cells.scrollTop = scrolled;
    this.cursor = Math.max(0, Math.min(this.cursor, this.page.cards.length - 1));
    this.draw();
  }

  /** The page keeps the tags that were made on it while the server is away. */
  #loadOnceStored() {
    this.outbox.addEventListener("stored", () => this.load(), { once: true, signal: this.signal });
  }

  /** A tile is kept, with its picture, unless its label or output now reads otherwise. */
  #tileFor(card) {
    const kept = this.tiles.get(card.id);
    const shows = JSON.stringify([tileTitle(card), card.inputs, card.both]);
    if (kept?.dataset.shows === shows) return kept;
    const node = (this.data.rowHeight ? row : tile)(this.data, card, this.signal);
    node.dataset.shows = shows;
    node.onclick = (event) => this.#click(this.page.cards.findIndex(({ id }) => id === card.id), event.shiftKey);
    node.ondblclick = () => showDetail(this, card.id);
    return node;
  }

  /** The group of like notes that the example at this position of the page is in. */
  #groupAt(position) {
    return this.page.headings.find(({ start, size }) => start <= this.start + position && this.start + position < start + size);
  }

  #heading(position) {
    const group = this.#groupAt(position);
    if (!group || (position > 0 && group === this.#groupAt(position - 1))) return null;
    if (!group.name) return h(".heading", {}, h("b", {}, "Like no other"), h("span.hint", {}, counted(group.size, "note")));
    const select = () => {
      this.page.cards.forEach(({ id, tags }, i) => this.#groupAt(i) === group && this.selected.set(id, tags));
      this.node.focus({ preventScroll: true });
      this.draw();
    };
    return h(".heading", {}, h("b", {}, group.name), h("span.hint", {}, counted(group.size, "note")),
      button(".action", select, {}, "Select"),
      button(".action", () => (this.selected.clear(), select(), this.#other()), {}, "Make a category"));
  }

  /** After notes have become categories, one more click gives the tally its shares. */
  #drawLate() {
    const late = this.page.categories.filter(({ behind }) => behind);
    if (!this.data.filter.by_notes || !late.length) return fill(this.late);
    const [ids, one] = [late.map(({ id }) => id), late.length === 1];
    const none = () => {
      this.send({ kind: "rest", categories: ids, split: this.data.filter.split });
      this.toast.say("Done. The tally has their shares now.");
      this.load();
    };
    const catchUp = new URL(this.data.tagPage, location.href);
    catchUp.searchParams.set("catch_up", ids.join(","));
    const names = late.length > 3 ? `${late.length} categories` : late.map(({ name }) => `“${name}”`).join(", ");
    fill(this.late, h("p", {}, `The other errors that you reviewed were never checked for ${names}, so there is no share yet.`),
      button(".action.primary", none, {}, one ? "The rest don't have it" : "The rest have none of them"), h("a", { href: catchUp }, "Check them"));
  }

  draw() {
    const { cards, total, categories } = this.page;
    const names = new Map(categories.map(({ id, name }) => [id, name]));
    cards.forEach((card, i) => {
      const node = this.tiles.get(card.id);
      node.setAttribute("aria-selected", this.selected.has(card.id));
      node.classList.toggle("cursor", this.steering === true && i === this.cursor);
      mark(node, card, names);
    });
    this.#drawLate();
    const chosen = this.selected.size;
    fill(this.said, h("b", {}, chosen ? `${number(chosen)} selected` : counted(total, this.data.filter.by_notes ? "note" : "example")));
    const disabled = chosen ? null : "";
    const chip = ({ id, name }, i) => button(".action", () => this.#tag(id), { disabled, title: name }, kbd(String(i + 1)), h("span", {}, name));
    fill(this.bar, h(".digits", {}, categories.slice(0, 9).map(chip)), button(".action", () => this.#other(), { disabled }, kbd("A"), this.data.filter.by_notes ? "New category" : "Other"));
    const turn = (text, by, label) => button(".action", () => this.#turn(by), { repeats: true, disabled: this.#canTurn(by) ? null : "", "aria-label": label }, text);
    fill(this.foot,
      total > chosen && action("Ctrl+A", `Select all ${number(total)}`, () => this.#selectAll(), ".quiet"),
      chosen > 0 && action("Esc", "Clear", () => this.#clear(), ".quiet"),
      chosen === 1 && action("M", "More like this", () => this.moreLike([...this.selected.keys()][0]), ".quiet"),
      this.turns,
      h(".grow"),
      this.page.is_queue && (!this.data.rowHeight || this.#showsAll()) && !this.data.rules.hasClips && total > 0 && !chosen && action("Shift+Enter", "Confirm page as reviewed", () => this.#confirm()),
      total > 0 && h("span.hint", {}, `${number(this.start + 1)}–${number(this.start + cards.length)} of ${number(total)}`),
      turn("‹", -1, "Previous page"), turn("›", 1, "Next page"));
  }

  #help() {
    showHelp(this.root, this.data.rules.hasClips ? [...HELP, ...CLIP_KEYS] : HELP);
  }

  #key(key, event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.columns, ArrowDown: this.columns }[key];
    const card = this.page.cards[this.cursor];
    if (step) return this.#move(step, event.shiftKey), true;
    if (!event.repeat && clipKey(this.tiles.get(card?.id), key)) return (this.steering = true), this.draw(), true;
    const verb = historyVerb(key, event);
    if (verb) return event.repeat || this.#turnHistory(verb), true;
    const handler = /^[1-9]$/.test(key) ? () => this.page.categories[key - 1] && this.#tag(this.page.categories[key - 1].id) : {
      " ": () => card && ((this.steering = true), this.#click(this.cursor, event.shiftKey)),
      Enter: () => (event.shiftKey ? this.#confirm() : card && showDetail(this, card.id)),
      Escape: () => this.#clear(),
      "Ctrl+a": () => this.#selectAll(),
      a: () => this.#other(),
      m: () => card && this.moreLike([...this.selected.keys()].at(-1) ?? card.id),
      PageDown: () => this.#turn(1),
      PageUp: () => this.#turn(-1),
      "?": () => this.#help(),
    }[key];
    if (handler && !event.repeat) handler();
    return Boolean(handler);
  }

  #move(step, selecting) {
    const to = this.steering || selecting ? this.cursor + step : this.cursor;
    this.steering = true;
    if (!this.page.cards[to]) return this.draw();
    this.tiles.get(this.page.cards[to].id).scrollIntoView({ block: "nearest" });
    if (selecting) return this.#click(to, true);
    this.cursor = this.anchor = to;
    this.draw();
  }

  #click(position, range) {
    const { id, tags } = this.page.cards[position];
    if (range) {
      const [from, to] = [Math.min(this.anchor, position), Math.max(this.anchor, position)];
      for (const card of this.page.cards.slice(from, to + 1)) this.selected.set(card.id, card.tags);
    } else {
      this.selected.delete(id) || this.selected.set(id, tags);
      this.anchor = position;
    }
    this.cursor = position;
    this.node.focus({ preventScroll: true });
    this.draw();
  }

  #clear() {
    this.selected.clear();
    this.draw();
  }

  async #selectAll() {
    if (this.page.total > this.data.rules.largestSelection) return this.toast.say(`At most ${number(this.data.rules.largestSelection)} at once. Narrow the filter.`);
    await this.outbox.sent();
    const { ids, tagged } = await this.ask("selection");
    this.selected = new Map(ids.map((id) => [id, []]));
    for (const [category, positions] of Object.entries(tagged)) for (const at of positions) this.selected.get(ids[at]).push(category);
    this.draw();
  }

  #canTurn(by) {
    return by < 0 ? this.start > 0 : this.start + this.page.cards.length < this.page.total;
  }

  #turn(by) {
    if (this.#canTurn(by)) this.#turnTo(Math.max(0, this.start + by * this.size));
  }

  #turnTo(start) {
    this.start = start;
    this.cursor = this.anchor = 0;
    this.load();
  }

  moreLike(id) {
    location.assign(addressWith({ like: id, suggest: null, example: null, start: null, section: null }));
  }

  send(decision) {
    const { shown, run, current } = this.page;
    this.outbox.send({ shown, run, current, ...decision, who: signer(this.data) });
  }

  /** `made` has the name of a category that is new, and what it is about. */
  #tag(category, made = {}) {
    if (!this.selected.size) return this.toast.say("Select some examples first");
    const shown = this.page.cards.filter(({ id }) => this.selected.has(id));
    const yes = ![...this.selected.values()].every((tags) => tags.includes(category));
    this.send({ kind: "tag", ids: [...this.selected.keys()], answers: { [category]: yes }, ...made });
    for (const card of shown) card.tags = [...card.tags.filter((id) => id !== category), ...(yes ? [category] : [])];
    const { name } = this.page.categories.find(({ id }) => id === category);
    const counts = yes && (shown.length < this.selected.size || shown.some((card) => !card.reviewed));
    const caveat = counts ? " Those not reviewed yet count in the tally once they are." : "";
    this.toast.say(`${yes ? "Tagged" : "Untagged"} ${counted(this.selected.size, "example")}: ${name}.${caveat}`);
    this.#clear();
    this.load();
  }

  /** The selection's group of notes, or else its commonest note, is offered as the name of a new category. */
  #other() {
    if (!this.selected.size) return this.toast.say("Select some examples first");
    const notes = this.page.cards.map((card, i) => this.selected.has(card.id) && (this.#groupAt(i)?.name || noteOf(card).slice(0, this.data.rules.nameLength))).filter(Boolean);
    const times = (note) => notes.filter((other) => other === note).length;
    pickCategory(this.root, this.page.categories, this.data.rules, (choice) => {
      if (!choice) return;
      const id = choice.id ?? newId();
      if (choice.name) this.page.categories.push({ id, name: choice.name, behind: 0 });
      this.#tag(id, choice.name ? choice : {});
    }, notes.sort((a, b) => times(b) - times(a))[0]);
  }

  #showsAll() {
    return !this.page.cards[0]?.outputs.length && [...this.tiles.values()].every(showsAll);
  }

  #confirm() {
    const { cards, categories, is_queue } = this.page;
    if (!is_queue) return this.toast.say("To count a page as reviewed, clear the filters and the sorting first: the tally needs examples in random order.");
    if (this.confirming || !cards.length || this.cells.querySelector(".frame:empty")) return;
    if (this.data.rules.hasClips) return this.toast.say("Clips must be heard, so review them on the Tag page.");
    if (isWaiting(this.cells)) return this.toast.say("Some of these have not come from their store yet.");
    if (!this.#showsAll()) return this.toast.say("Some of these are cut short here, so review them on the Tag page.");
    const missing = (card) => (this.tiles.get(card.id).querySelector(".missing") ? [this.data.rules.imageMissing] : []);
    const tags = Object.fromEntries(cards.map((card) => [card.id, [...card.tags, ...missing(card)]]));
    this.send({ kind: "confirm", tags, categories: categories.map(({ id }) => id) });
    this.toast.say(`Confirmed ${counted(cards.length, "review")}`);
    if (this.data.filter.reviewed !== false && this.#canTurn(1)) this.start += cards.length;
    this.confirming = true;
    this.load().finally(() => (this.confirming = false));
  }

  async #turnHistory(verb) {
    const { said, done } = await this.history.turn(verb);
    this.toast.say(said);
    if (done) this.load();
  }
}
