// One example of the grid, opened large, with its note and its history. The address names it while it is open.

import { remarks, verdictList } from "./context.js";
import { button, h, modal } from "./dom.js";
import { detailList, loadFace, stage } from "./face.js";
import { NoteBox } from "./notes.js";

export function addressWith(changes) {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  return url;
}

export async function showDetail(grid, id) {
  const { data, root, signal } = grid;
  let found;
  try {
    found = await grid.ask("example", { id });
  } catch (error) {
    return grid.toast.say(error.message);
  }
  const { card, history: events } = found;
  const frame = stage(data);
  loadFace(data, card, 1280, signal).then(frame.show);
  const notes = new NoteBox((note) => grid.send(note), () => sheet.focus(), signal);
  notes.show(card);
  const told = events.map(({ when, who, what }) => h("p", {}, what, h("span.hint", {}, ` · ${who}, ${new Date(when).toLocaleString()}`)));
  const side = h(".panel", {}, verdictList(card), remarks(card), detailList({ id, ...card.details }), card.has_picture && card.text && h("p", {}, card.text), notes.node,
    h(".history", {}, told.length ? told : h("p.hint", {}, "Nothing has been said about it yet.")), h(".grow"),
    button(".action", () => (notes.save(), grid.moreLike(id)), {}, "More like this"),
    button(".action", () => dialog.close(), {}, h("kbd", {}, "Esc"), "Close"));
  const sheet = h(".sheet", { tabindex: -1, autofocus: "" }, frame.node, side);
  sheet.addEventListener("keydown", (event) => {
    if (event.target !== sheet || event.key !== "n") return;
    event.preventDefault();
    notes.input.focus();
  });
  const dialog = modal(root, ".detail", sheet);
  history.replaceState(history.state, "", addressWith({ example: id }));
  dialog.addEventListener("close", () => {
    notes.save();
    history.replaceState(history.state, "", addressWith({ example: null }));
    grid.load();
  });
}
