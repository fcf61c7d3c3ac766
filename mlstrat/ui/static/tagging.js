// The panel for tagging an example with its causes.

import { remarks, verdictList } from "./context.js";
import { action, button, counted, fill, h, kbd, newId, number, refill } from "./dom.js";
import { NoteBox } from "./notes.js";
import { pickCategory, pickClass } from "./picker.js";

const MISLABELED = "mislabeled";
const CANT_TELL = ":cant-tell";
const IMAGE_MISSING = ":image-missing";

export class Tagging {
  help = [
    ["1 … 9", "Toggle a category"],
    ["Enter Space", "Save the review and go on"],
    ["Shift+1 … 9", "Tag and go on, in one stroke"],
    ["X", "Can't tell"],
    ["N", "Write a note; Enter ends it, and Shift+Enter starts a new line"],
    ["A", "Find a category, or add one"],
    ["L", "Choose the right label for a mislabeled example"],
    ["G", "Go through earlier reviews for a category added later"],
  ];
  #card = null;
  #tags = new Set();
  #fix; // undefined: decide later; else {label}
  #added = []; // categories made here that the server has not listed yet
  #rows = new Map();
  #layout = "";

  constructor(context) {
    Object.assign(this, context);
    this.draftKey = `mlstrat:draft:${this.data.api}`;
    this.head = h(".head");
    this.list = h(".categories", { role: "group", "aria-label": "Categories" });
    this.proposal = h(".proposal");
    this.late = h(".late");
    this.notes = new NoteBox((note) => this.deck.send(note), () => this.shell.focus({ preventScroll: true }), this.signal);
    const press = (key) => () => this.deck.card && this.keys(key, {})();
    this.node = h(".panel", {}, this.head, this.list,
      !this.deck.source.category && action("A", "Add or find a category", press("a"), ".quiet"),
      this.proposal, this.late, h(".grow"),
      this.notes.node,
      h(".row.answers", {}, action("Enter", "Save and next", press("Enter"), ".primary"), action("X", "Can't tell", press("x"))),
      this.common);
  }

  get categories() {
    const known = this.deck.batch?.categories ?? [];
    const waiting = new Set(this.#added.length ? this.deck.outbox.waiting.map(({ id }) => id) : []);
    this.#added = this.#added.filter((mine) =>
      !known.some(({ id }) => id === mine.id) && (waiting.has(mine.id) || performance.now() - mine.made < 1500));
    return [...known, ...this.#added];
  }

  /** The categories that this review answers. */
  get asked() {
    return this.categories.filter(({ id }) => !this.deck.source.category || id === this.deck.source.category);
  }

  /** Whether the card on show is one that was gone back to. */
  get #answered() {
    return this.deck.at < this.deck.front;
  }

  show(card) {
    this.#card = card;
    const draft = card?.draft ?? JSON.parse(sessionStorage.getItem(this.draftKey));
    const mine = card?.proposals.findLast(({ who }) => who === this.data.who);
    const drafted = card && draft?.id === card.id && draft.run === card.run && !this.#answered;
    // A catch-up asks afresh, whatever could not be told about the other categories.
    const tags = this.deck.source.category && !card?.answered ? card?.tags.filter((id) => id !== CANT_TELL) : card?.tags;
    const start = drafted ? draft : { tags, fix: mine && { label: mine.new } };
    this.#tags = new Set(start.tags);
    this.#fix = start.fix;
    this.notes.show(card);
    fill(this.head, card && verdictList(card, this.deck.source.pool === "changed"), card && remarks(card));
    this.update();
  }

  update() {
    if (!this.deck.batch) return;
    const [all, asked] = [this.categories, this.asked];
    const layout = JSON.stringify(asked.map(({ id, name, description }) => [id, name, description]));
    if (layout !== this.#layout) {
      this.#layout = layout;
      this.#rows = new Map(asked.map((category) => [category.id, this.#row(category, all.indexOf(category))]));
      fill(this.list, [...this.#rows.values()]);
    }
    for (const { id, count } of asked) {
      const row = this.#rows.get(id);
      if (row.ariaPressed !== String(this.#tags.has(id))) row.ariaPressed = this.#tags.has(id);
      refill(row.lastChild, count !== null && number(count));
    }
    const relabel = () => this.deck.card && this.#chooseLabel();
    const proposing = this.#tags.has(MISLABELED) && this.#rows.has(MISLABELED);
    const what = !this.#fix ? "Right label: decide later" : this.#fix.label === null ? "Proposes to exclude it" : `Proposes: ${this.data.classes.find(({ id }) => id === this.#fix.label)?.name}`;
    refill(this.proposal, proposing && action("L", what, relabel, ".quiet"), this.#tags.has(CANT_TELL) && h("p.hint", {}, "Answered: can't tell. X takes that back."));
    const behind = this.#behind();
    if (this.deck.source.category) refill(this.late, action("Esc", "Back to the queue", () => this.#catchUp(null), ".quiet"));
    else refill(this.late, behind && action("G", `Check ${counted(behind.behind, "earlier review")} for “${behind.name}”`, () => this.#catchUp(behind.id), ".quiet"));
  }

  #behind() {
    return this.categories.find(({ behind }) => behind);
  }

  #catchUp(category) {
    this.start({ ...this.deck.source, category });
  }

  #row({ id, name, description }, position) {
    const click = (event) => this.deck.card && this.#toggle(id, event.shiftKey);
    return button(".category", click, { title: description || name },
      position < 9 ? kbd(String(position + 1)) : h("span.nokey"), h("span.name", {}, name), h("span.tally", { title: "Its count in the tally" }));
  }

  keys(key, event) {
    if (/^[1-9]$/.test(key)) {
      const category = this.categories[key - 1];
      return () => this.#rows.has(category?.id) && this.#toggle(category.id, event.shiftKey);
    }
    return {
      Enter: () => this.#save(),
      " ": () => this.#save(),
      x: () => this.#save({ unclear: !this.#tags.has(CANT_TELL) }),
      n: () => this.notes.input.focus(),
      a: () => !this.deck.source.category && this.#findCategory(),
      l: () => this.#rows.has(MISLABELED) && this.#chooseLabel(),
      g: () => this.#behind() && this.#catchUp(this.#behind().id),
    }[key];
  }

  #toggle(id, advance) {
    const turningOn = !this.#tags.has(id);
    if (turningOn || advance) this.#tags.add(id);
    else this.#tags.delete(id);
    if (id === MISLABELED && turningOn) {
      const others = this.data.classes.filter((other) => other.id !== this.#card.label_id);
      if (others.length > 1) return this.#chooseLabel(advance);
      this.#fix = others.length ? { label: others[0].id } : undefined;
    }
    if (advance) this.#save();
    else this.#changed();
  }

  #chooseLabel(advance = false) {
    const card = this.#card;
    pickClass(this.root, this.data.classes, card, "decide later", (fix) => {
      if (card !== this.deck.card) return;
      if (fix?.label === card.label_id) this.#tags.delete(MISLABELED);
      else this.#tags.add(MISLABELED);
      this.#fix = fix;
      if (advance) this.#save();
      else this.#changed();
    });
  }

  #findCategory() {
    pickCategory(this.root, this.categories, this.data.reserved, (choice) => {
      if (!choice || !this.deck.card) return;
      const id = choice.id ?? newId();
      if (choice.name) {
        this.deck.send({ kind: "category", id, ...choice });
        this.#added.push({ id, name: choice.name, count: null, made: performance.now() });
      }
      this.#toggle(id, false);
    });
  }

  /** A change to an earlier review is stored at once. The ticks on a new one wait in this tab until it is saved. */
  #changed() {
    if (this.#answered) return this.#save({ stay: true });
    const card = this.#card;
    card.draft = { id: card.id, run: card.run, tags: [...this.#tags], fix: this.#fix };
    sessionStorage.setItem(this.draftKey, JSON.stringify(card.draft));
    this.update();
  }

  /** An earlier "can't tell" stands until a category is given, or X takes it back. */
  #save({ unclear = this.#stillUnclear(), stay = false } = {}) {
    const card = this.#card;
    this.notes.save();
    const answers = Object.fromEntries(this.asked.map(({ id }) => [id, this.#tags.has(id)]));
    answers[CANT_TELL] = unclear;
    answers[IMAGE_MISSING] = card.face.classList.contains("missing");
    const fix = answers[MISLABELED] ? this.#fix : undefined;
    const tags = [...card.tags.filter((id) => !(id in answers)), ...Object.keys(answers).filter((id) => answers[id])];
    if (!this.#answered) sessionStorage.removeItem(this.draftKey);
    if (this.notes.input.matches(":focus")) this.shell.focus({ preventScroll: true });
    if (stay) this.#tags = new Set(tags);
    const review = { kind: "review", answers, seen_label: card.label_id, fix: fix?.label, catch_up: Boolean(this.deck.source.category) };
    const proposals = fix ? [{ who: this.data.who, new: fix.label }] : [];
    this.deck.answer(review, { tags, proposals, draft: undefined }, stay);
  }

  #stillUnclear() {
    return this.#tags.has(CANT_TELL) && [...this.#tags].every((id) => this.#card.tags.includes(id));
  }
}
