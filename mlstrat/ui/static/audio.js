// A clip: its waveform, and the one player that all clips share, so that two never sound at once.

import { afterPaint, button, h, kbd, number } from "./dom.js";
import { fetched, missing } from "./fetching.js";
/** @import { ExampleData, Field, Waveform } from "./types.js" */

const FETCHED_AHEAD = 8e6; // bytes; a larger clip is fetched when it is played
const LARGE_FROM = 512; // the side from which it is on the stage, not in a tile
const SETTLING = 150; // milliseconds before a clip starts, so that leafing through cards does not stutter
const LEAFING = 300; // the same after a card that was on show for less than this, as the next key is then due sooner
const STEP = 50; // milliseconds
const SVG = "http://www.w3.org/2000/svg";

export const CLIP_KEYS = [["V", "Play the clip from its start"], ["W", "Pause it, or go on"]];

/** @type {WeakMap<Element, { seconds: number, sound(): Promise<Blob> }>} */
const clips = new WeakMap();
/** @type {HTMLAudioElement} */
let player;
/** @type {HTMLElement | null} */
let current = null;
let plays = 0;
let lastArrival = -Infinity;
let nextStep;

/**
 * @param {Field} field
 * @param {{ data: ExampleData, id: string, side: number, signal: AbortSignal }} request
 */
export function clip(field, { data, id, side, signal }) {
  const isLarge = side >= LARGE_FROM;
  const url = (route, more = {}) => `${data.api}/${route}?${new URLSearchParams({ id, v: String(data.pictures), ...more })}`;
  return fetched(url("waveform", { side: isLarge ? 320 : 40 }), "clip", async (response) => {
    if (!response.ok) return missing("Clip missing", await response.text());
    /** @type {Waveform} */
    const wave = await response.json();
    const node = isLarge ? onStage(wave) : inTile(wave);
    let kept = null;
    const sound = () => (kept ??= download(url("clip"), signal).catch((error) => ((kept = null), Promise.reject(error))));
    clips.set(node, { seconds: wave.seconds, sound });
    if (isLarge && wave.size <= FETCHED_AHEAD) sound().catch(() => {}); // playing it tries again
    return node;
  }, signal);
}

/** The server may have to fetch it again, if its copy has left the cache. */
async function download(url, signal) {
  const response = await fetch(url, { signal });
  if (response.status === 202) return new Promise((resolve) => setTimeout(() => resolve(download(url, signal)), 200));
  if (!response.ok) throw new Error(await response.text());
  return response.blob();
}

const duration = (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`);

/** @param {Waveform} wave */
function drawing({ peaks }) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", `0 -100 ${peaks.length} 200`);
  svg.setAttribute("shape-rendering", "crispEdges"); // which is far quicker to paint
  svg.setAttribute("preserveAspectRatio", "none");
  path.setAttribute("d", peaks.map((peak) => Math.max(1, peak)).map((peak, x) => `M${x} ${-peak}h1V${peak}h-1z`).join(""));
  svg.append(path);
  return h(".wave", { role: "img", "aria-label": "Waveform" }, svg, h(".playhead"));
}

/** @param {Waveform} wave */
function onStage(wave) {
  const { seconds, rate, channels, loudest } = wave;
  const level = loudest ? `peak ${Math.round(20 * Math.log10(loudest)) || 0} dB`.replace("-", "−") : "silent";
  const facts = [duration(seconds), `${number(rate)} Hz`, ["mono", "stereo"][channels - 1] ?? `${channels} channels`, level];
  const shape = drawing(wave);
  const node = h(".media.clip", {}, shape, h(".controls", {},
    button(".action", () => play(node), { repeats: true }, kbd("V"), "Play"),
    button(".action.quiet", () => pauseOrGoOn(node), { repeats: true }, kbd("W"), "Pause or go on"),
    h("span.why", { role: "status" }), h("span.hint", {}, facts.join(" · "))));
  shape.onclick = (event) => {
    const box = shape.getBoundingClientRect();
    play(node, (seconds * (event.clientX - box.left)) / box.width);
  };
  return node;
}

/** @param {Waveform} wave */
function inTile(wave) {
  const toggle = (event) => {
    event.stopPropagation(); // which would select the tile
    if (node === current && !player.paused) stop();
    else play(node);
  };
  const control = button(".play", toggle, { repeats: true, "aria-label": "Play or stop", ondblclick: (event) => event.stopPropagation() }, duration(wave.seconds));
  const node = h(".media.clip.small", {}, drawing(wave), control);
  return node;
}

function makePlayer() {
  const made = new Audio();
  for (const event of ["playing", "pause", "ended", "seeked"]) made.addEventListener(event, drawState);
  // However its card went, be it with a page of the grid or with the whole component.
  made.addEventListener("timeupdate", () => current && !current.isConnected && silence());
  return made;
}

/** The playhead moves in steps. An animation would have the browser draw every frame, which slows the next key. */
function drawState() {
  if (!current) return;
  current.dataset.state = player.ended ? "ended" : player.paused ? "paused" : "playing";
  const head = /** @type {HTMLElement} */ (current.querySelector(".playhead"));
  head.style.translate = `${(100 * player.currentTime) / clips.get(current).seconds}%`; // which needs no layout
  clearTimeout(nextStep);
  if (!player.paused) nextStep = setTimeout(drawState, STEP);
}

function explain(node, why) {
  node.title = why;
  node.querySelector(".why")?.replaceChildren(why);
}

async function play(node, from = 0) {
  stop();
  const turn = plays;
  player ??= makePlayer();
  try {
    const sound = await clips.get(node).sound();
    if (turn !== plays || !node.isConnected) return;
    current = node;
    explain(node, "");
    player.src = URL.createObjectURL(sound);
    if (from) player.currentTime = from;
    await player.play();
  } catch (error) {
    if (turn !== plays || error.name === "AbortError") return;
    const isBlocked = error.name === "NotAllowedError"; // until the user has pressed or clicked anything
    node.dataset.state = isBlocked ? "blocked" : "failed";
    explain(node, isBlocked ? "Press V to hear it. The next clips then play by themselves." : `It cannot be played. ${error.message}`);
  }
}

function pauseOrGoOn(node) {
  if (node !== current || player.ended || node.dataset.state === "blocked") play(node);
  else if (player.paused) player.play().catch(() => {}); // only a pause or the next clip can interrupt it
  else player.pause();
}

export function stop() {
  plays += 1;
  silence();
}

function silence() {
  if (!current) return;
  delete current.dataset.state;
  current = null;
  player.pause();
  URL.revokeObjectURL(player.src);
}

/** Stop what is playing, and start the clip inside this node, if it has one. Both wait until its card is painted. */
export function playOnArrival(parent) {
  const [node, turn] = [parent.querySelector(".clip"), (plays += 1)];
  clearTimeout(nextStep);
  if (current) afterPaint(() => turn === plays && silence());
  if (!node) return;
  const wait = performance.now() - lastArrival < LEAFING ? LEAFING : SETTLING;
  lastArrival = performance.now();
  setTimeout(() => turn === plays && play(node), wait);
}

/** Whether the key was one for the clip inside this node. */
export function clipKey(parent, key) {
  const [node, act] = [parent?.querySelector(".clip"), { v: play, w: pauseOrGoOn }[key]];
  if (node && act) act(node);
  return Boolean(node && act);
}
