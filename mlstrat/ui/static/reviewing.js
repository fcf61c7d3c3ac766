// The panel for deciding on proposed corrections, and for reverting accepted ones.

import { action, button, className, fill, h, kbd } from "./dom.js";
import { pickClass } from "./picker.js";

const when = (at) => new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export class Reviewing {
  help = [
    ["Enter Space", "Accept the proposal, or keep an accepted correction"],
    ["1 … 9", "Accept this one of several proposals"],
    ["X", "Reject the proposals, or revert an accepted correction"],
    ["L", "Reject them, and propose another class"],
    ["S", "Decide later"],
  ];

  constructor(context) {
    Object.assign(this, context);
    this.pending = this.deck.source.pool === "pending";
    this.press = (key) => () => this.deck.card && this.keys(key)();
    this.body = h(".categories");
    this.node = h(".panel", {}, this.body, h(".grow"),
      this.pending && action("L", "Propose another class", this.press("l"), ".quiet"),
      this.pending && action("S", "Decide later", this.press("s"), ".quiet"),
      h(".row", {}, action("Enter", this.pending ? "Accept" : "Keep", this.press("Enter"), ".primary"),
        action("X", this.pending ? "Reject" : "Revert", this.press("x"))),
      this.common);
  }

  show(card) {
    if (!card) return fill(this.body);
    this.labels = [...new Set(card.proposals.map((proposal) => proposal.new))];
    const why = ({ who, at, source, reason }) => h("p.hint", {}, `${who} · ${when(at)} · ${reason || `from ${source}`}`);
    const option = (label, i) =>
      h(".option", {},
        button(".category", this.press(String(i + 1)), {}, this.pending && kbd(String(i + 1)), h("span.name", {}, `→ ${className(label)}`)),
        card.proposals.filter((proposal) => proposal.new === label).map(why));
    const old = this.pending ? card.label : card.proposals[0]?.old;
    fill(this.body,
      h("dl.verdict", {}, h("dt", {}, this.pending ? "Label" : "Was"), h("dd", {}, className(old)),
        card.verdict && [h("dt", {}, "Now"), h("dd", {}, card.verdict)]),
      this.labels.length > 1 && h("p.hint", {}, "The proposals disagree. Choose one by its number."),
      this.labels.map(option));
  }

  update() {}

  keys(key) {
    const decide = (state, labels, instead) => {
      if (this.deck.card.verdict) return this.say(`Already ${this.deck.card.verdict}. Press U to undo.`);
      this.deck.answer({ kind: "decide", state, labels, ...instead }, { verdict: state });
    };
    const accept = () => {
      if (!this.pending || this.deck.card.verdict) this.deck.pass();
      else if (this.labels.length > 1) this.say("Choose one of the proposals by its number");
      else decide("accepted", this.labels);
    };
    if (/^[1-9]$/.test(key)) return () => this.pending && key <= this.labels.length && decide("accepted", [this.labels[key - 1]]);
    const refuse = () => decide(this.pending ? "rejected" : "reverted", this.labels);
    const card = this.deck.card;
    const replace = (fix) => fix && card === this.deck.card && decide("rejected", this.labels.filter((label) => label !== fix.label), fix);
    const other = () => this.pending && pickClass(this.root, this.data.classes, card, "cancel", replace);
    return { Enter: accept, " ": accept, x: refuse, l: other, s: () => this.deck.pass() }[key];
  }
}
