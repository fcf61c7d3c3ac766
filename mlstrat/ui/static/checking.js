// The panel for checking a label blind: it is told nothing about the prediction.

import { action, button, fill, h, kbd } from "./dom.js";
import { targetRows } from "./fields.js";
import { askLabel, labelName } from "./editors.js";
/** @import { DeckCard, PanelContext } from "./types.js" */

export class Checking {
  help = [
    ["Enter Space", "The label is right"],
    ["1 … 9", "It should be this class"],
    ["L", "Find the right class by name, or type the right label"],
    ["X", "Exclude: no class fits, or ambiguous"],
  ];

  /** @param {PanelContext} context */
  constructor({ root, deck, data, common }) {
    this.root = root;
    this.deck = deck;
    this.data = data;
    const press = (key) => () => this.deck.card && this.keys(key)();
    this.head = h("div");
    this.few = this.data.classes.length <= 9 ? this.data.classes : [];
    this.rows = this.few.map(({ name }, i) => button(".category", press(String(i + 1)), {}, kbd(String(i + 1)), h("span.name", {}, name)));
    this.node = h(".panel", {}, this.head, h("p.hint", {}, "Is the label right? If not, what is?"), h(".categories", {}, this.rows),
      !this.few.length && action("L", data.editor ? "Correct it" : "Choose another class", press("l")), h(".grow"),
      h(".row", {}, action("Enter", "Label is right", press("Enter"), ".primary"), action("X", "Exclude", press("x"))),
      common);
  }

  /** @param {DeckCard | null} card */
  show(card) {
    fill(this.head, card && h("dl.verdict", {}, targetRows(card), card.answer && youSaid(card, this.data)));
  }

  update() {}

  keys(key) {
    const card = this.deck.card;
    const answer = (label) => this.deck.answer({ kind: "check", answer: label, source: this.deck.source.pool }, { answer: { label } });
    if (/^[1-9]$/.test(key)) return () => key <= this.few.length && answer(this.few[key - 1].id);
    return {
      Enter: () => answer(card.label_id),
      " ": () => answer(card.label_id),
      x: () => answer(null),
      l: () => askLabel(this.root, this.data, card, "cancel", (fix) => fix && card === this.deck.card && answer(fix.label)),
    }[key];
  }
}

/** The same for a grade. The card has the output, and lacks what the grader made of it. */
export class CheckingGrades {
  help = [
    ["P", "The output passes"],
    ["F", "It fails"],
    ["X", "Exclude: it cannot be judged"],
  ];

  /** @param {PanelContext} context */
  constructor({ deck, data, common }) {
    this.deck = deck;
    this.data = data;
    const press = (key) => () => this.deck.card && this.keys(key)();
    this.head = h("div");
    this.node = h(".panel", {}, h("p.question", {}, "Does this output pass?"), h("p.hint", {}, "The grader's verdict is hidden, so that it cannot sway yours."), this.head, h(".grow"),
      h(".row.answers", {}, action("P", "Pass", press("p"), ".passing"), action("F", "Fail", press("f"), ".failing"), action("X", "Exclude", press("x"))),
      common);
  }

  /** @param {DeckCard | null} card */
  show(card) {
    fill(this.head, card?.answer && h("dl.verdict", {}, youSaid(card, this.data)));
  }

  update() {}

  keys(key) {
    const answer = (label) => this.deck.answer({ kind: "check", answer: label, source: this.deck.source.pool }, { answer: { label } });
    const named = (grade) => this.data.classes.find(({ name }) => name === grade).id;
    return { p: () => answer(named("pass")), f: () => answer(named("fail")), x: () => answer(null) }[key];
  }
}

/** @param {DeckCard} card */
const youSaid = (card, data) => [h("dt", {}, "You said"), h("dd", {}, h("span", {}, labelName(data, card, card.answer.label)))];
