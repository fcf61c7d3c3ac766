// The panel for tagging an example with its causes, and for passing or failing an output that has no grade.

import { askedAgain, dispute, verdictList } from "./context.js";
import { action, button, counted, fill, h, kbd, newId, number, refill } from "./dom.js";
import { isMissing, isWaiting } from "./fetching.js";
import { NoteBox } from "./notes.js";
import { askLabel, labelName } from "./editors.js";
import { pickCategory } from "./picker.js";
/** @import { DeckCard, PanelContext } from "./types.js" */

const FEW = 6; // categories that always fit on the screen
const REVIEWING_KEYS = [
  ["Enter Space", "Save the review and go on"],
  ["Shift+1 … 9", "Tag and go on, in one stroke"],
  ["L", "Say what is right, where the label or the grade is wrong"],
];
const GRADING_KEYS = [
  ["P", "The output passes"],
  ["F", "It fails, for the reasons that you ticked"],
  ["Shift+1 … 9", "Tag it, fail it and go on, in one stroke"],
];
const OTHER_KEYS = [
  ["X", "Can't tell"],
  ["N", "Write a note; Enter ends it, and Shift+Enter starts a new line"],
  ["A", "Find a category, or add one"],
  ["G", "Go through earlier reviews for the categories added later"],
];

export class Tagging {
  get help() {
    return [["1 … 9", "Toggle a category"], ...(this.grading ? GRADING_KEYS : REVIEWING_KEYS), ...OTHER_KEYS];
  }

  /** @type {DeckCard | null} */
  #card = null;
  #tags = new Set();
  #fix; // undefined: decide later; else {label}
  #added = []; // categories made here that the server has not listed yet
  #rows = new Map();
  #layout = "";

  /** @param {PanelContext} context */
  constructor({ root, shell, deck, data, start, signal, common, say }) {
    this.root = root;
    this.shell = shell;
    this.deck = deck;
    this.data = data;
    this.start = start;
    this.say = say;
    this.rules = this.data.rules;
    this.grading = deck.source.pool === "ungraded" && !deck.source.category;
    this.draftKey = `mlstrat:draft:${this.data.api}`;
    this.head = h(".head");
    this.list = h(".categories", { role: "group", "aria-label": "Categories" });
    this.ticked = h("p.hint.ticked");
    this.proposal = h(".proposal");
    this.late = h(".late");
    this.notes = new NoteBox(this.rules, (note) => this.deck.send(note), () => this.shell.focus({ preventScroll: true }), signal);
    const press = (key) => () => this.deck.card && this.keys(key, {})();
    this.node = h(".panel", {}, this.head, this.list, this.ticked,
      !this.deck.source.category && action("A", "Add or find a category", press("a"), ".quiet"),
      this.proposal, this.late, h(".grow"),
      this.notes.node,
      h(".row.answers", {},
        this.grading ? [action("P", "Pass", press("p"), ".passing"), action("F", "Fail", press("f"), ".failing")] : action("Enter", "Save and next", press("Enter"), ".primary"),
        action("X", "Can't tell", press("x"))),
      common);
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
    const late = this.deck.source.category?.split(",");
    return this.categories.filter(({ id }) => !late || late.includes(id));
  }

  /** Whether the card on show is one that was gone back to. */
  get #answered() {
    return this.deck.at < this.deck.front;
  }

  /** @param {DeckCard | null} card */
  show(card) {
    this.#card = card;
    const draft = card?.draft ?? JSON.parse(sessionStorage.getItem(this.draftKey));
    const mine = card?.proposals.findLast(({ who }) => who === this.data.who);
    const drafted = card && draft?.id === card.id && draft.run === card.run && !this.#answered;
    const start = drafted ? draft : { tags: card?.tags, fix: mine && { label: this.data.editor && mine.new !== null ? (mine.new_name ?? mine.new) : mine.new } };
    this.#tags = new Set(start.tags);
    this.#fix = start.fix;
    this.notes.show(card);
    const question = this.grading && !this.#answered;
    fill(this.head, card && (question ? h("p.question", {}, "Does this output pass?") : [verdictList(card), askedAgain(card)]));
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
    const unknown = this.#unknown();
    for (const { id, count } of asked) {
      const row = this.#rows.get(id);
      if (row.ariaPressed !== String(this.#tags.has(id))) row.ariaPressed = this.#tags.has(id);
      refill(row.querySelector(".tally"), unknown.includes(id) ? "?" : count !== null && number(count));
      refill(row.querySelector(".dispute"), dispute(this.#card, id));
    }
    // Measuring would slow the key, so the ticks are listed wherever the list is long enough to scroll.
    const ticked = asked.length > FEW ? asked.filter(({ id }) => this.#tags.has(id)).map(({ name }) => name) : [];
    refill(this.ticked, ticked.length > 0 && [h("b", {}, "Ticked: "), ticked.join(", ")]);
    const relabel = () => this.deck.card && this.#chooseLabel();
    const proposing = this.#tags.has(this.rules.mislabeled) && this.#rows.has(this.rules.mislabeled);
    const what = !this.#fix ? `Right ${this.data.labelWord}: decide later` : this.#fix.label === null ? "Proposes to exclude it" : `Proposes: ${this.#card && labelName(this.data, this.#card, this.#fix.label)}`;
    refill(this.proposal, proposing && action("L", h("span", { title: what }, what), relabel, ".quiet"), unknown.length > 0 && h("p.hint", {}, "? stands for can't tell. X takes that back."));
    if (this.deck.source.category) return refill(this.late, action("Esc", "Back to the queue", () => this.#catchUp(null), ".quiet"));
    const late = this.#late();
    const reviews = counted(Math.max(0, ...late.map(({ behind }) => behind)), "earlier review");
    const names = late.length > 1 ? `${late.length} categories` : `“${late[0]?.name}”`;
    refill(this.late, late.length > 0 && action("G", `Check ${reviews} for ${names}`, () => this.keys("g", {})(), ".quiet"));
  }

  /** The categories that some earlier reviews were never checked for. */
  #late() {
    return this.categories.filter(({ behind }) => behind);
  }

  #catchUp(category) {
    this.start({ ...this.deck.source, category });
  }

  #row({ id, name, description }, position) {
    const click = (event) => this.deck.card && this.#toggle(id, event.shiftKey);
    return button(".category", click, { title: description ? `${name}: ${description}` : name },
      position < 9 ? kbd(String(position + 1)) : h("span.nokey"), h("span.name", {}, name), h("span.tally", { title: "Its count in the tally" }), h("span.dispute"));
  }

  keys(key, event) {
    if (/^[1-9]$/.test(key)) {
      const category = this.categories[key - 1];
      return () => this.#rows.has(category?.id) && this.#toggle(category.id, event.shiftKey);
    }
    const next = () => {
      if (this.grading && this.#answered) this.deck.step(1); // it keeps its grade, and changed ticks are stored already
      else if (this.grading && !this.#tags.size) this.say("Press P if it passes, or F if it fails");
      else this.#save();
    };
    return {
      Enter: next,
      " ": next,
      ...(this.grading && { p: () => this.#save({ passes: true, unknown: [] }), f: () => this.#save({ unknown: [] }) }),
      x: () => this.#save({ cantTell: this.grading || !this.#unknown().length, unknown: [] }),
      n: () => this.notes.input.focus(),
      a: () => !this.deck.source.category && this.#findCategory(),
      l: () => this.#rows.has(this.rules.mislabeled) && this.#chooseLabel(),
      g: () => this.#late().length && this.#catchUp(this.#late().map(({ id }) => id).join(",")),
    }[key];
  }

  #toggle(id, advance) {
    const turningOn = !this.#tags.has(id);
    if (turningOn || advance) this.#tags.add(id);
    else this.#tags.delete(id);
    if (!advance) this.#rows.get(id)?.scrollIntoView({ block: "nearest" });
    if (id === this.rules.mislabeled && turningOn) {
      const others = this.data.classes.filter((other) => other.id !== this.#card.label_id);
      if (others.length > 1 || this.data.editor) return this.#chooseLabel(advance);
      this.#fix = others.length ? { label: others[0].id } : undefined;
    }
    if (advance) this.#save();
    else this.#changed();
  }

  #chooseLabel(advance = false) {
    const card = this.#card;
    askLabel(this.root, this.data, card, "decide later", (fix) => {
      if (card !== this.deck.card) return;
      if (fix?.label === card.label_id) this.#tags.delete(this.rules.mislabeled);
      else this.#tags.add(this.rules.mislabeled);
      this.#fix = fix;
      if (advance) this.#save();
      else this.#changed();
    }, typeof this.#fix?.label === "string" ? this.#fix.label : undefined);
  }

  #findCategory() {
    pickCategory(this.root, this.categories, this.rules, (choice) => {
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
    if (this.#answered) return this.#save({ stay: true, passes: this.#card.label === "pass", cantTell: this.grading && this.#card.label === null && !this.#tags.size });
    const card = this.#card;
    card.draft = { id: card.id, run: card.run, tags: [...this.#tags], fix: this.#fix };
    sessionStorage.setItem(this.draftKey, JSON.stringify(card.draft));
    this.update();
  }

  /** The categories that could not be judged before, and stay so. Tagging an example that nobody could judge ends that. */
  #unknown() {
    const { unknown = [], tags = [] } = this.#card ?? {};
    const open = this.asked.map(({ id }) => id).filter((id) => !this.#tags.has(id));
    const judgedNow = [...this.#tags].some((id) => !tags.includes(id)) && open.every((id) => unknown.includes(id));
    return judgedNow ? [] : open.filter((id) => unknown.includes(id));
  }

  #save({ cantTell = false, unknown = this.#unknown(), stay = false, passes = false } = {}) {
    const [card, asked] = [this.#card, this.asked.map(({ id }) => id)];
    this.notes.save();
    // A bare Enter says no to every category, which nobody can say of what they have not seen.
    if (isWaiting(card.media) && !cantTell && !stay && !this.grading && !this.#tags.size) {
      this.say("Passed over, with nothing saved. It comes back in the queue.");
      this.deck.unseen += 1;
      return this.deck.pass();
    }
    const answers = Object.fromEntries(asked.map((id) => [id, this.#tags.has(id)]));
    const fix = answers[this.rules.mislabeled] ? this.#fix : undefined;
    const notAsked = (ids) => ids.filter((id) => !asked.includes(id));
    const onCard = {
      tags: [...notAsked(card.tags), ...asked.filter((id) => answers[id])],
      unknown: [...notAsked(card.unknown), ...(cantTell ? asked.filter((id) => !answers[id]) : unknown)],
      proposals: fix ? [{ who: this.data.who, new: fix.label }] : [],
      draft: undefined,
    };
    const grade = this.grading ? (cantTell ? null : passes ? "pass" : "fail") : undefined;
    if (this.grading) Object.assign(onCard, { label: grade, targets: [{ ...card.targets[0], value: grade ?? "can't tell", wrong: grade === "fail" }] });
    answers[this.rules.cantTell] = cantTell;
    answers[this.rules.imageMissing] = isMissing(card.media);
    if (!this.#answered) sessionStorage.removeItem(this.draftKey);
    if (this.notes.input.matches(":focus")) this.shell.focus({ preventScroll: true });
    const catchUp = Boolean(this.deck.source.category);
    this.deck.answer({ kind: "review", answers, unknown, seen_label: card.label_id, fix: fix?.label, catch_up: catchUp, grade }, onCard, stay);
  }
}
