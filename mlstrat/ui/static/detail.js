// One example of the grid, opened large, with its note and its history. The address names it while it is open.

import { comparisons } from "./comparisons.js";
import { askedAgain, dispute, verdictList } from "./context.js";
import { button, h, localTime, modal, noteInAddress } from "./dom.js";
import { otherInputs, turnMark } from "./fields.js";
import { detailList, loadMedia, stage } from "./media.js";
import { NoteBox } from "./notes.js";
/** @import { Card } from "./types.js" */

export async function showDetail(grid, id) {
  const { data, root, signal } = grid;
  /** @type {{ card: Card, history: { when: string, who: string, what: string }[] }} */
  let found;
  try {
    found = await grid.ask("example", { id });
  } catch (error) {
    return grid.toast.say(error.message);
  }
  const { card, history: events } = found;
  const frame = stage(data);
  loadMedia(data, card, 1280, signal).then(frame.show);
  const notes = new NoteBox(data.rules, (note) => grid.send(note), () => sheet.focus(), signal);
  notes.show(card);
  const disputes = grid.page.categories.map(({ id, name }) => dispute(card, id) && h("p.remark", {}, h("b", {}, `${name}: `), dispute(card, id)));
  const told = events.map(({ when, who, what }) => h("p", {}, what, h("span.hint", {}, ` · ${who}, ${localTime(when)}`)));
  const side = h(".panel", {}, verdictList(card), askedAgain(card), disputes, turnMark(card), detailList({ id, ...(card.inputs.length || card.outputs.length ? card.details : {}) }), otherInputs(card).map((input) => h("p", {}, input)), notes.node,
    h(".history", {}, told.length ? told : h("p.hint", {}, "Nothing has been said about it yet.")), h(".grow"),
    button(".action", () => (notes.save(), grid.moreLike(id)), {}, "More like this"),
    button(".action", () => dialog.close(), {}, h("kbd", {}, "Esc"), "Close"));
  const sheet = h(".sheet", { tabindex: -1, autofocus: "" }, h(".viewer", {}, frame.node, h(".comparisons", {}, comparisons(card))), side);
  sheet.addEventListener("keydown", (event) => {
    if (event.target !== sheet) return;
    if (event.key === "n") notes.input.focus();
    else if (event.key === "z") frame.toggle();
    else if (!frame.move(event.key)) return;
    event.preventDefault();
  });
  const dialog = modal(root, card.outputs.length ? ".detail.wide" : ".detail", sheet);
  noteInAddress({ example: id });
  dialog.addEventListener("close", () => {
    notes.save();
    noteInAddress({ example: null });
    grid.load();
  });
}
