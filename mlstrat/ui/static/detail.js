// One example of the grid, opened large, with its note and its history. The address names it while it is open.

import { button, h, modal } from "./dom.js";
import { detailList, loadFace, stage } from "./face.js";
import { verdictList } from "./tagging.js";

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
  const note = h("input", { placeholder: "Note", "aria-label": "Note", maxlength: 10000 });
  note.value = card.note;
  const keepNote = () => {
    if (note.value === card.note) return;
    card.note = note.value;
    grid.undoable.push([grid.send({ kind: "note", id, note: card.note })]);
  };
  note.onchange = keepNote;
  const told = events.map(({ when, who, what }) => h("p", {}, what, h("span.hint", {}, ` · ${who}, ${new Date(when).toLocaleString()}`)));
  const side = h(".panel", {}, verdictList(card), detailList({ id, ...card.details }), card.has_picture && card.text && h("p", {}, card.text), note,
    h(".history", {}, told.length ? told : h("p.hint", {}, "Nothing has been said about it yet.")), h(".grow"),
    button(".action", () => (keepNote(), grid.moreLike(id)), {}, "More like this"),
    button(".action", () => dialog.close(), {}, h("kbd", {}, "Esc"), "Close"));
  const dialog = modal(root, ".detail", h(".sheet", { tabindex: -1, autofocus: "" }, frame.node, side));
  history.replaceState(history.state, "", addressWith({ example: id }));
  dialog.addEventListener("close", () => {
    keepNote();
    history.replaceState(history.state, "", addressWith({ example: null }));
    grid.load();
  });
}
