import assert from "node:assert/strict";
import { test } from "node:test";

import { Browser, settle } from "./browser.js";
import { Deck } from "../../mlstrat/ui/static/deck.js";

const REVIEW = { kind: "review" };
const STORED = { refused: [], notices: [] };
const ids = (cards) => cards.map(({ id }) => id);
const card = (id) => ({ id, run: `run of ${id}`, shown: 7, inputs: [{ kind: "picture" }], outputs: [] });

/** The server's reply. Examples have ids of one letter, so "abc" is three cards. */
function batch(cards, { earlier = "", done = 0 } = {}) {
  return { cards: [...cards].map(card), earlier: [...earlier].map(card), done, categories: [] };
}

let projects = 0; // a project has one outbox for good, so each test takes a new project

/** A deck that has asked for its first cards. `shown` lists what it has put up. */
function open(pool = "errors") {
  const browser = new Browser();
  const life = new AbortController();
  const shown = [];
  const view = { show: (card) => card && shown.push(card.id), update() {} };
  const deck = new Deck({ api: `/api/${++projects}`, who: "ada" }, { pool }, view, life.signal);
  const serve = async (...args) => {
    await browser.request("queue").reply(batch(...args));
    await browser.paint();
  };
  const answer = (...args) => {
    deck.answer(REVIEW, ...args);
    return browser.paint();
  };
  return { browser, deck, life, shown, serve, answer };
}

test("no key applies until the picture has arrived and is painted", async () => {
  const { browser, deck, shown, serve } = open();
  browser.slowPictures.add("a");
  await serve("ab");
  assert.deepEqual([shown, deck.card], [[], null]);
  await browser.deliverPicture("a");
  assert.deepEqual([shown, deck.card], [["a"], null]);
  await browser.paint();
  assert.equal(deck.card.id, "a");
});

test("a second key within the same frame applies to no card", async () => {
  const { browser, deck, shown, serve } = open();
  await serve("ab");
  deck.answer(REVIEW);
  assert.deepEqual([shown, deck.card], [["a", "b"], null]);
  await browser.paint();
  assert.equal(deck.card.id, "b");
});

test("no key applies while the deck is paused, and keys apply again if the work fails", async () => {
  const { deck, serve } = open();
  await serve("a");
  const paused = deck.pausedFor(() => Promise.reject(new Error("failed")));
  assert.equal(deck.card, null);
  await assert.rejects(paused);
  assert.equal(deck.card.id, "a");
});

test("an answer is sent for the example, the run and the log position on show, and the deck goes on", async () => {
  const { browser, deck, serve, answer } = open();
  await serve("ab", { done: 4 });
  await answer();
  const [{ kind, id, run, shown, who, current }] = browser.request("decisions").body;
  assert.deepEqual({ kind, id, run, shown, who, current }, { kind: "review", id: "a", run: "run of a", shown: 7, who: "ada", current: false });
  assert.deepEqual([deck.card.id, deck.batch.done], ["b", 5]);
});

test("an answer in a comparison of two runs is for the current labels", async () => {
  const { browser, serve, answer } = open("changed");
  await serve("a");
  await answer();
  assert.equal(browser.request("decisions").body[0].current, true);
});

test("stepping stops at the first answer and at the first card without one", async () => {
  const { browser, deck, serve } = open();
  await serve("cd", { earlier: "ab" });
  const visits = [];
  for (const by of [1, -1, -1, -1, 1, 1, 1]) {
    const moved = deck.step(by);
    await settle(); // an earlier card's picture is fetched only now
    await browser.paint();
    visits.push(moved ? deck.card.id : "stop");
  }
  assert.deepEqual(visits, ["stop", "b", "a", "stop", "b", "c", "stop"]);
});

test("changing an earlier answer counts no further review and skips no card", async () => {
  const { browser, deck, serve, answer } = open();
  await serve("bc", { earlier: "a", done: 1 });
  deck.step(-1);
  await settle();
  await browser.paint();
  await answer({ tags: ["blurry"] }, true);
  assert.deepEqual([deck.card.id, deck.card.tags], ["a", ["blurry"]]);
  await answer();
  assert.deepEqual([deck.card.id, deck.batch.done, deck.step(1)], ["b", 1, false]);
});

test("a reply from before an answer neither brings its card back nor lowers the count", async () => {
  const { deck, serve, answer } = open();
  await serve("abc");
  deck.sync();
  await answer();
  await serve("abc");
  assert.deepEqual([ids(deck.line), deck.card.id, deck.batch.done], [["a", "b", "c"], "b", 1]);
});

test("the server is told which examples are in hand: the unsent answers and the next card", async () => {
  const { browser, deck, serve, answer } = open();
  await serve("abc");
  await answer();
  deck.sync();
  assert.deepEqual(browser.request("queue").body.keep, ["a", "b"]);
});

test("a sync replaces the cards ahead, but never the card on show", async () => {
  const { deck, shown, serve } = open();
  await serve("abc");
  const before = deck.card;
  deck.sync();
  await serve("xy");
  assert.equal(deck.card, before);
  assert.deepEqual([ids(deck.line), shown], [["a", "x", "y"], ["a"]]);
});

test("the server's count takes over once it has stored every answer", async () => {
  const { browser, deck, serve, answer } = open();
  await serve("ab");
  await answer();
  await browser.request("decisions").reply(STORED);
  await serve("b", { done: 9 });
  assert.equal(deck.batch.done, 9);
});

test("a restart discards the reply that was in flight", async () => {
  const { deck, shown, serve } = open();
  await serve("ab");
  deck.sync();
  deck.restart();
  await serve("old");
  assert.deepEqual([deck.card, deck.line], [null, []]);
  await serve("xy");
  assert.deepEqual([deck.card.id, shown], ["x", ["a", "x"]]);
});

test("a restart for an example shows it, also among the earlier answers", async () => {
  const { browser, deck, serve } = open();
  await serve("c");
  deck.restart("a");
  assert.equal(browser.request("queue").body.first, "a");
  await serve("c", { earlier: "ab" });
  assert.equal(deck.card.id, "a");
});

test("a refused answer starts the queue afresh", async () => {
  const { browser, deck, serve, answer } = open();
  await serve("ab");
  await answer();
  await browser.request("decisions").reply({ ...STORED, refused: [{ position: 0, reason: "Out of date." }] });
  await serve("ab"); // the sync that was under way
  await serve("ab");
  assert.deepEqual([deck.card.id, deck.batch.done], ["a", 0]);
});

test("a card that is passed over gets no answer, and stays away until a restart", async () => {
  const { browser, deck, serve } = open("pending");
  await serve("ab");
  deck.pass();
  assert.deepEqual(browser.request("queue").body.put_off, ["a"]);
  await serve("ab");
  assert.deepEqual([ids(deck.line), deck.card.id, deck.putOff, deck.outbox.size], [["a", "b"], "b", 1, 0]);
  deck.restart();
  await serve("ab");
  assert.deepEqual([deck.card.id, deck.putOff], ["a", 0]);
});

test("the deck is finished only after its last card", async () => {
  const { deck, serve, answer } = open();
  assert.equal(deck.finished, false);
  await serve("a");
  assert.equal(deck.finished, false);
  await answer();
  assert.deepEqual([deck.finished, deck.card], [true, null]);
});

test("a server that is away is asked again until it answers", async () => {
  const { browser, deck, serve } = open();
  await browser.request("queue").drop();
  assert.equal(deck.error, "The server is not answering.");
  await browser.wait(700);
  await serve("a");
  assert.deepEqual([deck.error, deck.card.id], ["", "a"]);
});

test("a deck that is closed releases its examples and asks for no more", async () => {
  const { browser, life, serve } = open();
  const { tab } = browser.request("queue").body;
  await serve("a");
  life.abort();
  await browser.wait(5000);
  assert.deepEqual([browser.request("release").body, browser.inFlight("queue")], [{ tab }, []]);
});

test("a deck asks for examples only once the tab's last deck has let go of its own", async () => {
  const { browser, deck, life, serve } = open();
  await serve("ab");
  life.abort();
  new Deck(deck.data, deck.source, deck.view, new AbortController().signal);
  await settle();
  assert.equal(browser.inFlight("queue").length, 0);
  await browser.request("release").reply({});
  assert.equal(browser.inFlight("queue").length, 1);
});
