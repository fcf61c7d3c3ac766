// The panel for deciding on proposed corrections, for naming a label where none is proposed, and for reverting.

import { action, button, className, fill, h, kbd, localTime } from "./dom.js";
import { askLabel } from "./editors.js";
/** @import { DeckCard, PanelContext } from "./types.js" */

export class Reviewing {
  help = [
    ["Enter Space", "Accept the proposal, or keep an accepted correction"],
    ["1 … 9", "Accept this one of several labels"],
    ["X", "Reject the proposals, or revert an accepted correction"],
    ["L", "Choose another class"],
    ["S", "Decide later"],
  ];

  /** @param {PanelContext} context */
  constructor({ root, deck, data, say, common }) {
    this.root = root;
    this.deck = deck;
    this.data = data;
    this.say = say;
    this.pending = this.deck.source.pool === "pending";
    this.press = (key) => () => this.deck.card && this.keys(key)();
    this.body = h(".categories");
    this.buttons = h(".buttons");
    this.node = h(".panel", {}, this.body, h(".grow"), this.buttons, common);
  }

  /** Tagged "mislabeled", with nothing proposed. */
  get #waiting() {
    return this.pending && !this.card.proposals.length;
  }

  /** @param {DeckCard | null} card */
  show(card) {
    this.card = card;
    if (!card) return fill(this.body), fill(this.buttons);
    this.options = this.#waiting ? this.#otherClasses() : this.#proposed();
    const why = ({ who, at, source, reason }) => h("p.hint", {}, `${who} · ${localTime(at)} · ${reason || `from ${source}`}`);
    const option = ({ name, proposals }, i) =>
      h(".option", {},
        button(".category", this.press(String(i + 1)), { title: className(name) }, this.pending && kbd(String(i + 1)), h("span.name", {}, `→ ${className(name)}`)),
        proposals.map(why));
    const old = className(this.pending ? card.label : card.reverts_to);
    const stillTagged = card.turned_down.length ? `Still tagged as wrong, but the change to ${card.turned_down.join(" or ")} was turned down` : `Tagged as wrong, with no new ${this.data.labelWord} yet`;
    const hint = this.#waiting ? `${stillTagged}. “Leave it” takes the tag off.`
      : this.options.length > 1 && "The proposals disagree. Choose one by its number.";
    fill(this.body,
      h("dl.verdict", {}, h("dt", {}, this.pending ? card.targets[0].name : "Was"), h("dd", { title: old }, h("span", {}, old)),
        card.verdict && [h("dt", {}, "Now"), h("dd", {}, card.verdict)]),
      hint && h("p.hint", {}, hint),
      this.options.map(option));
    const [yes, no] = !this.pending ? ["Keep", "Revert"] : this.#waiting ? ["Change it", "Leave it"] : ["Accept", "Reject"];
    fill(this.buttons,
      this.pending && action("L", this.data.labelWord === "grade" ? "Exclude it instead" : this.data.editor ? "Type another label" : this.#waiting ? "Find a class, or exclude" : "Propose another class", this.press("l"), ".quiet"),
      this.pending && action("S", "Decide later", this.press("s"), ".quiet"),
      h(".row", {}, action("Enter", yes, this.press("Enter"), ".primary"), action("X", no, this.press("x"))));
  }

  #proposed() {
    const names = [...new Set(this.card.proposals.map((proposal) => proposal.new_name))];
    return names.map((name) => ({ name, proposals: this.card.proposals.filter((proposal) => proposal.new_name === name) }));
  }

  #otherClasses() {
    const others = this.data.classes.filter(({ id }) => id !== this.card.label_id);
    return others.length <= 9 ? others.map((other) => ({ ...other, proposals: [] })) : [];
  }

  update() {}

  #answer(decision, verdict) {
    if (this.card.verdict) this.say(`Already ${this.card.verdict}. The Log can change that.`);
    else this.deck.answer(decision, { verdict });
  }

  #decide(verdict, proposals, more) {
    this.#answer({ kind: "decide", verdict, proposals: proposals.map((proposal) => [proposal.seq, proposal.new]), ...more }, verdict);
  }

  #relabel(label) {
    this.#answer({ kind: "relabel", answer: label }, label === this.card.label_id ? "confirmed" : "corrected");
  }

  #choose(option) {
    if (this.#waiting) this.#relabel(option.id);
    else this.#decide("accepted", option.proposals);
  }

  #findClass() {
    const card = this.card;
    askLabel(this.root, this.data, card, "cancel", (fix) => {
      if (!fix || card !== this.deck.card) return;
      if (this.#waiting) this.#relabel(fix.label);
      else this.#decide("rejected", card.proposals.filter((proposal) => proposal.new !== fix.label && proposal.new_name !== fix.label), { instead: fix.label });
    });
  }

  #accept() {
    if (!this.pending || this.card.verdict) this.deck.pass();
    else if (this.#waiting && this.card.turned_down.length) this.#findClass(); // so that one key does not bring it back
    else if (this.options.length === 1) this.#choose(this.options[0]);
    else if (this.#waiting) this.#findClass();
    else this.say("Choose one of the proposals by its number");
  }

  #refuse() {
    if (this.#waiting) this.#relabel(this.card.label_id);
    else this.#decide(this.pending ? "rejected" : "reverted", this.card.proposals);
  }

  keys(key) {
    if (/^[1-9]$/.test(key)) return () => this.pending && key <= this.options.length && this.#choose(this.options[key - 1]);
    return {
      Enter: () => this.#accept(),
      " ": () => this.#accept(),
      x: () => this.#refuse(),
      l: () => this.pending && this.#findClass(),
      s: () => this.deck.pass(),
    }[key];
  }
}
