// The panel for tagging an example with its causes.

import { action, button, className, counted, fill, h, kbd, newId, number, refill } from "./dom.js";
import { pickCategory, pickClass } from "./picker.js";

const MISLABELED = "mislabeled";
const CANT_TELL = ":cant-tell";
const IMAGE_MISSING = ":image-missing";

export function verdictList(card) {
  const confidence = card.confidence !== null && h("span.hint", {}, ` ${Math.round(card.confidence * 100)}%`);
  return h("dl.verdict", {},
    h("dt", {}, "Label"), h("dd", { title: card.label }, className(card.label)),
    card.prediction !== null && [
      h("dt", {}, "Predicted"),
      h(card.prediction === card.label ? "dd" : "dd.wrong", { title: card.prediction }, card.prediction, confidence),
    ]);
}

export class Tagging {
  help = [
    ["1 … 9", "Toggle a category"],
    ["Enter Space", "Save the review and go on"],
    ["Shift+1 … 9", "Tag and go on, in one stroke"],
    ["X", "Can't tell"],
    ["N", "Write a note; Enter ends it"],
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
    this.head = h("div");
    this.list = h(".categories", { role: "group", "aria-label": "Categories" });
    this.proposal = h(".proposal");
    this.late = h(".late");
    this.note = h("input.note", { placeholder: "Note", "aria-label": "Note", maxlength: 10000, autocomplete: "off" });
    this.note.oninput = () => this.#keepDraft();
    this.note.onkeydown = (event) => {
      if (!event.isComposing && (event.key === "Enter" || event.key === "Escape")) this.shell.focus({ preventScroll: true });
    };
    this.note.onchange = () => this.#saveNote();
    const press = (key) => () => this.deck.card && this.keys(key, {})();
    this.node = h(".panel", {}, this.head, this.list,
      !this.deck.source.category && action("A", "Add or find a category", press("a"), ".quiet"),
      this.proposal, this.late, h(".grow"),
      h("label.noting", {}, kbd("N"), this.note),
      h(".row", {}, action("Enter", "Save and next", press("Enter"), ".primary"), action("X", "Can't tell", press("x"))),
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

  show(card) {
    this.#card = card;
    const draft = card?.draft ?? JSON.parse(sessionStorage.getItem(this.draftKey));
    const mine = card?.proposals.findLast(({ who }) => who === this.data.who);
    const start = card && draft?.id === card.id ? draft : { tags: card?.tags, note: card?.note, fix: mine && { label: mine.new } };
    this.#tags = new Set(start.tags);
    this.#fix = start.fix;
    this.note.value = start.note ?? "";
    fill(this.head, card && verdictList(card));
    this.update();
  }

  update() {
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
      refill(row.lastChild, number(count));
    }
    const relabel = () => this.deck.card && this.#chooseLabel();
    const proposing = this.#tags.has(MISLABELED) && this.#rows.has(MISLABELED);
    const what = !this.#fix ? "Right label: decide later" : this.#fix.label === null ? "Proposes to exclude it" : `Proposes: ${this.#fix.label}`;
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
      position < 9 ? kbd(String(position + 1)) : h("span.nokey"), h("span.name", {}, name), h("span.tally", { title: "Tagged so far" }));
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
      n: () => this.note.focus(),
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
      const others = this.data.classes.filter((name) => name !== this.#card.label);
      if (others.length > 1) return this.#chooseLabel(advance);
      this.#fix = others.length ? { label: others[0] } : undefined;
    }
    if (advance) this.#save();
    else this.#changed();
  }

  #chooseLabel(advance = false) {
    const card = this.#card;
    pickClass(this.root, this.data.classes, card, "decide later", (fix) => {
      if (card !== this.deck.card) return;
      if (fix?.label === card.label) this.#tags.delete(MISLABELED);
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
        this.deck.aside({ kind: "category", id, name: choice.name });
        this.#added.push({ id, name: choice.name, count: 0, made: performance.now() });
      }
      this.#toggle(id, false);
    });
  }

  #changed() {
    this.#keepDraft();
    this.update();
  }

  /** Stepping away keeps the note, and stores a change to an earlier answer. */
  leave() {
    this.#saveNote();
    if (this.#card.draft && this.deck.at < this.deck.front) this.#save({ stay: true });
  }

  #keepDraft() {
    if (!this.#card) return;
    const draft = (this.#card.draft = { id: this.#card.id, tags: [...this.#tags], note: this.note.value, fix: this.#fix });
    sessionStorage.setItem(this.draftKey, JSON.stringify(draft));
  }

  /** A note is stored as soon as it is written, whether or not the review is finished. */
  #saveNote() {
    const [card, note] = [this.#card, this.note.value.trim()];
    if (!card || note === card.note) return;
    this.deck.send({ kind: "note", id: card.id, note });
    card.note = note;
  }

  /** An earlier "can't tell" stands until a category is given, or X takes it back. */
  #save({ unclear = this.#tags.has(CANT_TELL) && this.#tags.size <= this.#card.tags.length, stay = false } = {}) {
    const card = this.#card;
    this.#saveNote();
    const answers = Object.fromEntries(this.asked.map(({ id }) => [id, this.#tags.has(id)]));
    if (!this.deck.source.category) {
      answers[CANT_TELL] = unclear;
      answers[IMAGE_MISSING] = card.face.classList.contains("missing");
    }
    const fix = answers[MISLABELED] ? this.#fix : undefined;
    const tags = [...card.tags.filter((id) => !(id in answers)), ...Object.keys(answers).filter((id) => answers[id])];
    sessionStorage.removeItem(this.draftKey);
    card.draft = undefined;
    if (this.note.matches(":focus")) this.shell.focus({ preventScroll: true });
    this.deck.answer({ kind: "review", answers, ...fix }, { tags, proposals: fix ? [{ who: this.data.who, new: fix.label }] : [] }, stay);
  }
}
