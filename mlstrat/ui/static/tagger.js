// One example at a time: the picture, the progress and the keys that every kind of queue shares.

import { CLIP_KEYS } from "./audio.js";
import { Checking, CheckingGrades } from "./checking.js";
import { comparisons, labelInFull } from "./comparisons.js";
import { Deck } from "./deck.js";
import { action, button, fill, fillWindow, h, kbd, noteInAddress, number, refill, showHelp, toaster } from "./dom.js";
import { otherInputs, turnMark } from "./fields.js";
import { stage } from "./media.js";
import { historyButtons, historyOf, historyVerb } from "./history.js";
import { onKeys, takeFocus } from "./keys.js";
import { outboxOf, saveIndicator } from "./outbox.js";
import { Reviewing } from "./reviewing.js";
import { Tagging } from "./tagging.js";
/** @import { DeckCard, TaggerData } from "./types.js" */

const PANELS = { audit: Checking, suspects: Checking, pending: Reviewing, accepted: Reviewing };
const SHARED_KEYS = [
  ["← →", "Go back to earlier answers, and forward again"],
  ["U", "Undo your last change, on whichever page it was made"],
  ["Shift+U", "Redo it"],
  ["Z", "Zoom, or click the picture; the arrows then pan"],
  ["↑ ↓ PgUp PgDn", "Scroll a long text"],
  ["E", "Unfold a long input, or fold it again"],
  ["R", "Switch between formatted and raw text"],
  ["?", "This help"],
];

/** @param {TaggerData} data */
export function mount(root, data, signal, rerunPage) {
  const frame = stage(data);
  const toast = toaster();
  const [bar, said, side, caption] = [h("progress"), h("span.count"), h(".side"), h(".caption")];
  const compared = h(".comparisons");
  const help = () => showHelp(root, [...panel.help, ...(data.rules.hasClips ? [...CLIP_KEYS, ...SHARED_KEYS.filter(([key]) => key !== "Z")] : SHARED_KEYS)]);
  const top = h(".top", {}, said, bar, saveIndicator(outboxOf(data.api), signal), action("?", "Keys", help, ".quiet"));
  const main = h(".viewer", {}, frame.node, compared, caption, toast.node);
  const shell = h(".tagger.unloaded", { tabindex: -1 }, top, main, side);
  bar.style.visibility = data.counted ? "" : "hidden";
  root.append(shell);
  takeFocus(shell);
  fillWindow(shell, signal);
  /** @type {Deck} */
  let deck;
  /** @type {Tagging | Checking | CheckingGrades | Reviewing} */
  let panel;
  let running;
  let wasRefused = false;

  const history = historyOf(data);
  const turn = (verb) => deck.pausedFor(async () => {
    // The picture goes at once, since the next key will be for another.
    frame.node.classList.toggle("between", Boolean(history.steps[verb]) || outboxOf(data.api).size > 0);
    const { said, done, example } = await history.turn(verb);
    toast.say(said);
    if (done) deck.restart(verb === "undo" ? example : null);
    else if (deck.batch) frame.node.classList.remove("between");
  });
  const turns = historyButtons(history, turn, signal);
  outboxOf(data.api).onNotice(toast.say, signal);
  const back = () => deck.step(-1) || toast.say("This is the first one");

  function start(source) {
    running?.abort();
    running = new AbortController();
    // The address follows, so that a reload shows the same queue.
    noteInAddress({ catch_up: source.category });
    const life = AbortSignal.any([signal, running.signal]);
    deck = new Deck(data, source, { show, prepare: frame.prepare, update }, life);
    const common = h(".row.back", {}, button(".action", back, { repeats: true, "aria-label": "Back", title: "Back to the previous answer" }, kbd("←")), turns);
    const Panel = source.pool === "audit" && data.labelWord === "grade" ? CheckingGrades : (PANELS[source.pool] ?? Tagging);
    panel = new Panel({ root, shell, deck, data, common, start, signal: life, say: toast.say });
    fill(side, panel.node);
  }

  /** @param {DeckCard | null} card */
  function show(card, media) {
    side.classList.toggle("idle", !card);
    frame.node.classList.remove("between");
    panel.show(card);
    if (data.editor) fill(compared, card && (panel instanceof Tagging ? comparisons(card) : labelInFull(card)));
    if (card) {
      frame.show(media);
      const details = Object.entries(media.classList.contains("features") ? {} : card.details).map(([name, value]) => `${name}: ${value}`);
      fill(caption, deck.at < deck.front && h("b", {}, `${deck.front - deck.at} back · `), card.id, [turnMark(card), ...otherInputs(card), ...details].filter(Boolean).flatMap((part) => [" · ", part]));
    } else {
      frame.show(h(".media.words.end", {}, deck.finished ? ending() : h("p", { role: deck.error ? "alert" : null }, deck.error ? `The examples could not be loaded. ${deck.error}` : "Loading…")));
      fill(caption);
    }
  }

  function ending() {
    const others = deck.batch.held_by_others;
    if (others) return [h("strong", {}, "Nothing is free right now"), h("p", {}, `The last ${number(others)} are open in another tab. They come here if it is closed or idle.`)];
    if (deck.putOff && deck.source.pool === "pending") {
      return [h("strong", {}, `${number(deck.putOff)} left for later`), button(".action.primary", () => deck.restart(), {}, "Go through them")];
    }
    if (deck.unseen) {
      return [h("strong", {}, `${number(deck.unseen)} passed over`), h("p", {}, "Their store had not answered, so nothing was saved for them."), button(".action.primary", () => deck.restart(), {}, "Go through them")];
    }
    if (deck.source.category) {
      const resume = () => start({ ...deck.source, category: null });
      return [h("strong", {}, "Caught up"), button(".action.primary", resume, {}, kbd("Enter"), "Back to the queue")];
    }
    return [h("strong", {}, data.ending.title), h("p", {}, data.ending.text), onward()];
  }

  const onward = () => h("a", { href: data.ending.href }, data.ending.link);

  function update() {
    if (deck.refused && !wasRefused) rerunPage(); // which finds out what became of the run, and says so
    wasRefused = deck.refused;
    shell.classList.toggle("unloaded", !deck.batch);
    if (!deck.batch) return;
    const { category } = deck.source;
    if (category && !deck.batch.categories.some(({ id }) => category.split(",").includes(id))) return start({ ...deck.source, category: null });
    const { done, goal, total } = deck.batch;
    const max = done < goal ? goal : total || 1;
    if (bar.max !== max || bar.value !== done) Object.assign(bar, { max, value: done });
    const isGrading = deck.source.pool === "ungraded";
    const whole = `${number(total)} ${data.noun}`;
    if (!data.counted) refill(said, h("b", {}, number(total)), ` ${data.noun}`);
    else if (deck.source.category) refill(said, h("b", {}, `${number(done)} of ${number(total)}`), " earlier reviews");
    else if (done < goal && goal < total) refill(said, h("b", {}, `${number(done)} of ${number(goal)}`), ` suggested ${isGrading ? "grades" : "reviews"} · ${whole}`);
    else refill(said, h("b", {}, number(done)), ` of ${whole} ${isGrading ? "graded" : "reviewed"}`, done >= goal && done > 0 && " · ", done >= goal && done > 0 && onward());
    panel.update();
  }

  onKeys(signal, (key, event) => {
    if (root.querySelector("dialog[open]")) return false;
    const shared = { "?": help, z: frame.toggle, ArrowLeft: back, Backspace: back, ArrowRight: () => deck.step(1) };
    const verb = historyVerb(key, event);
    if (verb) return event.repeat || turn(verb), true;
    if (event.repeat && /^[ervw]$/.test(key)) return true;
    if (frame.move(key)) return true;
    if (event.repeat && !key.startsWith("Arrow")) return key in shared || /^(\d|Enter| )$/.test(key); // a held key answers once
    if (key in shared) return shared[key](), true;
    if (deck.source.category && (key === "Escape" || (key === "Enter" && deck.finished))) return start({ ...deck.source, category: null }), true;
    const handler = panel.keys(key, event);
    if (handler && (deck.card || key === "g")) handler();
    return Boolean(handler);
  });
  start(data.source);
  return () => deck.sync();
}
