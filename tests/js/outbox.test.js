import assert from "node:assert/strict";
import { test } from "node:test";

import { Browser, FullStorage } from "./browser.js";
import { Outbox } from "../../mlstrat/ui/static/outbox.js";

const STORED = { refused: [], notices: [] };
const ids = (decisions) => decisions.map(({ id }) => id);

function open(storage, api = "/api/project") {
  const browser = new Browser(storage);
  const outbox = new Outbox(api);
  const events = [];
  for (const name of ["stored", "refused"]) outbox.addEventListener(name, () => events.push(name));
  const decide = (...examples) => {
    for (const id of examples) outbox.send({ kind: "review", id });
    return browser.paint();
  };
  return { browser, outbox, events, decide };
}

test("a decision waits in storage until the server has stored it", async () => {
  const { browser, outbox, events, decide } = open();
  await decide("a");
  assert.deepEqual(ids(Object.values(browser.storage).map((text) => JSON.parse(text))), ["a"]);
  assert.deepEqual(events, []);
  await browser.request("decisions").reply(STORED);
  assert.deepEqual([outbox.size, Object.keys(browser.storage), events], [0, [], ["stored"]]);
});

test("decisions go out in the order made, fifty at a time, even if made within a millisecond", async () => {
  const { browser, decide } = open();
  const examples = Array.from({ length: 60 }, (_, i) => `example ${i}`);
  await decide(...examples);
  assert.deepEqual(ids(browser.request("decisions").body), examples.slice(0, 50));
  await browser.request("decisions").reply(STORED);
  assert.deepEqual(ids(browser.request("decisions").body), examples.slice(50));
});

test("a decision made during a request neither overtakes it nor is lost", async () => {
  const { browser, decide } = open();
  await decide("a");
  await decide("b");
  await browser.request("decisions").reply(STORED);
  assert.deepEqual(ids(browser.request("decisions").body), ["b"]);
});

test("after a failure the decisions are sent again, each under the id that it had", async () => {
  const { browser, outbox, decide } = open();
  await decide("a", "b");
  const first = browser.request("decisions");
  assert.equal(new Set(first.body.map(({ uid }) => uid)).size, 2);
  await first.drop();
  assert.equal(outbox.trouble, "The server is not answering.");
  await browser.wait(1000);
  assert.deepEqual(browser.request("decisions").body, first.body);
  await browser.request("decisions").reply(STORED);
  assert.deepEqual([outbox.size, outbox.trouble], [0, ""]);
});

test("a server that cannot store says why, and the decision is kept", async () => {
  const { browser, outbox, events, decide } = open();
  await decide("a");
  await browser.request("decisions").fail(503, "The disk is full.");
  assert.deepEqual([outbox.trouble, ids(outbox.waiting), events], ["The disk is full.", ["a"], []]);
});

test("decisions that were waiting are sent unchanged after a reload", async () => {
  const before = open();
  await before.decide("a", "b", "c");
  const after = open(before.browser.storage);
  assert.deepEqual(after.browser.request("decisions").body, before.browser.request("decisions").body);
});

test("the decisions of another project are left waiting", async () => {
  const before = open();
  await before.decide("a");
  const { browser } = open(before.browser.storage, "/api/other");
  assert.deepEqual(browser.inFlight("decisions"), []);
  assert.equal(Object.keys(browser.storage).length, 1);
});

test("a refused decision is set aside with its reason, and does not hold up later ones", async () => {
  const { browser, outbox, events, decide } = open();
  await decide("a", "b");
  await browser.request("decisions").reply({ ...STORED, refused: [{ position: 1, reason: "No such example." }] });
  assert.deepEqual(events, ["stored", "refused"]);
  await decide("c");
  assert.deepEqual(ids(browser.request("decisions").body), ["c"]);
  await browser.request("decisions").reply(STORED);
  assert.deepEqual(outbox.refused.map(({ decision, reason }) => [decision.id, reason]), [["b", "No such example."]]);
});

test("the latest notice about a stored decision is passed on", async () => {
  const { browser, outbox, decide } = open();
  const said = [];
  outbox.onNotice((text) => said.push(text));
  await decide("a", "b");
  await browser.request("decisions").reply({ ...STORED, notices: ["About a.", "About b."] });
  assert.deepEqual(said, ["About b."]);
});

test("with storage full a decision is still sent, and leaving the page asks first until it is stored", async () => {
  const { browser, decide } = open(new FullStorage());
  const mayLeave = () => browser.window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
  await decide("a");
  assert.equal(mayLeave(), false);
  assert.deepEqual(ids(browser.request("decisions").body), ["a"]);
  await browser.request("decisions").reply(STORED);
  assert.equal(mayLeave(), true);
});

test("with storage full a refusal is still reported", async () => {
  const { browser, outbox, events, decide } = open(new FullStorage());
  await decide("a");
  await browser.request("decisions").reply({ ...STORED, refused: [{ position: 0, reason: "No such example." }] });
  assert.deepEqual([events, outbox.trouble], [["stored", "refused"], ""]);
  assert.deepEqual(outbox.refused.map(({ decision }) => decision.id), ["a"]);
  outbox.dismissRefused();
  assert.deepEqual(outbox.refused, []);
});

test("waiting for the outbox to empty gives false while the server is away, and true once it has stored", async () => {
  const { browser, outbox, decide } = open();
  await decide("a");
  const whileAway = outbox.sent();
  await browser.request("decisions").drop();
  assert.equal(await whileAway, false);
  const onceBack = outbox.sent();
  await browser.request("decisions").reply(STORED);
  assert.equal(await onceBack, true);
});
