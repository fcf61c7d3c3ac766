// What stands for an example on the stage or in a tile: its first input, or failing that its other columns.

import { clipKey, playOnArrival } from "./audio.js";
import { applyRaw, documentKey, isDocument, loadDocument } from "./document.js";
import { afterPaint, h } from "./dom.js";
import { isFile, pictureUrl, RENDERERS } from "./fields.js";
/** @import { Card, ExampleData } from "./types.js" */

/** `unusual` says, for some of the details, how few examples share them. */
export function detailList(details, unusual = {}) {
  // An object lists keys that are numbers first, whatever the server's order.
  const names = Object.keys(details).sort((a, b) => Number(b in unusual) - Number(a in unusual));
  return h("dl.details", {}, names.map((name) => h(name in unusual ? ".unusual" : "div", {}, h("dt", {}, name), h("dd", {}, details[name], unusual[name] && h("span.hint", {}, ` ${unusual[name]}`)))));
}

/**
 * Resolves once it can be painted at once. A `brief` one has only the first input.
 * @param {ExampleData} data
 * @param {Card} card
 */
export async function loadMedia(data, card, side, signal, { brief = false } = {}) {
  const [field] = card.inputs;
  const first = () => RENDERERS[field.kind].large(field, { data, id: card.id, side, signal });
  const node = await (!brief && isDocument(card) ? loadDocument(data, card, isFile(field) ? first() : undefined, signal)
    : field ? first()
    : h(".media.words.features", {}, detailList(card.details, card.unusual), !Object.keys(card.details).length && h("p", {}, card.id)));
  node.dataset.exampleId = card.id;
  return node;
}

/** Only the example on show carries its id. */
function setUpcoming(media, isUpcoming) {
  if (media.classList.contains("upcoming") === isUpcoming) return;
  const [from, to] = isUpcoming ? ["exampleId", "upcomingId"] : ["upcomingId", "exampleId"];
  media.dataset[to] = media.dataset[from];
  delete media.dataset[from];
  media.classList.toggle("upcoming", isUpcoming);
  if (isUpcoming) media.inert = true;
  else afterPaint(() => (media.inert = media.classList.contains("upcoming"))); // which restyles all of it
}

/** A frame that shows one media, zooms into a picture by click, wheel or key, plays a clip, and scrolls a long text by key. */
export function stage(data) {
  const node = h(".stage");
  let scale = 1;
  const picture = () => /** @type {HTMLImageElement | null} */ (node.querySelector(":scope > img, :scope > .arrived > img"));
  const zoom = (to) => {
    const image = picture();
    if (!image) return;
    scale = Math.min(12, Math.max(1, to));
    image.style.scale = String(scale);
    node.classList.toggle("zoomed", scale > 1);
    const full = pictureUrl(data, node.firstElementChild.getAttribute("data-example-id"), 4096);
    if (scale > 1 && Math.max(image.naturalWidth, image.naturalHeight) >= 1280) image.src = full;
  };
  const aim = (x, y) => picture()?.style.setProperty("transform-origin", `${x * 100}% ${y * 100}%`);
  node.onpointermove = (event) => {
    const box = node.getBoundingClientRect();
    aim((event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height);
  };
  const toggle = () => zoom(scale > 1 ? 1 : 3);
  node.onclick = toggle;
  node.onwheel = (event) => {
    if (!picture() || (scale === 1 && !event.ctrlKey)) return;
    event.preventDefault();
    zoom(scale * Math.exp(-event.deltaY / 400));
  };
  const scroll = (key) => {
    const text = node.querySelector(".words");
    if (!text || text.scrollHeight <= text.clientHeight) return false;
    const [line, page, all] = [60, text.clientHeight * 0.85, text.scrollHeight];
    const by = { ArrowUp: -line, ArrowDown: line, PageUp: -page, PageDown: page, Home: -all, End: all }[key];
    if (by) text.scrollBy(0, by);
    return Boolean(by);
  };
  const pan = (key) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (scale === 1 || !step) return false;
    const [x, y] = (picture().style.transformOrigin || "50% 50%").split(" ").map(parseFloat);
    const moved = (at, by) => Math.min(1, Math.max(0, at / 100 + by / 4));
    aim(moved(x, step[0]), moved(y, step[1]));
    return true;
  };
  const show = (media) => {
    if (scale > 1) zoom(1);
    if (media.classList.contains("document")) applyRaw(media);
    if (media === node.lastChild && media.classList.contains("upcoming")) node.firstChild.remove(); // moving it would throw its layout away
    else node.replaceChildren(media);
    setUpcoming(media, false);
    playOnArrival(node);
  };
  node.addEventListener("arrived", (event) => node.firstChild.contains(/** @type {Node} */ (event.target)) && playOnArrival(node));
  /** A long text takes several frames to lay out and paint. The next one is put through that unseen, ahead of the key. */
  const prepare = (media) => {
    if (!media.classList.contains("long") || media.parentNode === node || !node.firstChild) return;
    node.querySelector(":scope > .upcoming")?.remove();
    applyRaw(media);
    setUpcoming(media, true);
    node.append(media);
  };
  const read = (key) => node.firstElementChild?.classList.contains("document") && documentKey(node.firstElementChild, key);
  return { node, show, prepare, toggle, move: (key) => pan(key) || scroll(key) || read(key) || clipKey(node, key) };
}
