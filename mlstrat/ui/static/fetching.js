// Getting a picture or a clip from the server, which may in turn be waiting for a store (mlstrat/ui/server/media.py).

import { fill, h } from "./dom.js";

const PATIENCE = 400; // milliseconds, after which a card is shown without it
const FORGOTTEN = 20000; // after which it is asked for only while it is on the page

const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

export const missing = (title, why) => h(".media.words.missing", { title: why }, h("strong", {}, title), h("p", {}, why));

/** Whether this is, or holds beside its texts, a picture or a clip that is missing. */
export const isMissing = (node) => node.matches(".missing") || Boolean(node.querySelector(".missing"));

/** Whether this is, or holds, a stand-in for something that its store has not given yet. */
export const isWaiting = (node) => node.matches(".waiting") || Boolean(node.querySelector(".waiting"));

/**
 * Resolves to what `make` makes of the server's answer, be it the content or a 404. A server that is down is waited
 * for. Where a store is slow or down, it resolves to a stand-in, which takes in the real thing when that comes.
 * @param {string} url
 * @param {string} noun
 * @param {(response: Response) => Promise<HTMLElement | null>} make gives null to try again
 * @param {AbortSignal} signal
 * @returns {Promise<HTMLElement>}
 */
export function fetched(url, noun, make, signal) {
  return new Promise((resolve) => {
    const started = performance.now();
    const waited = () => performance.now() - started;
    let standIn = /** @type {HTMLElement | null} */ (null);
    const wait = (title, why) => {
      standIn ??= h(".media.words.waiting", { role: "status" });
      if (standIn.title !== why) fill(standIn, h("strong", {}, title), h("p", {}, (standIn.title = why)));
      resolve(standIn);
    };
    const arrive = (node) => {
      if (!standIn) return resolve(node);
      standIn.className = node.classList.contains("missing") ? "media arrived missing" : "media arrived";
      for (const name of ["title", "role"]) standIn.removeAttribute(name);
      fill(standIn, node).dispatchEvent(new Event("arrived", { bubbles: true }));
    };
    const attempt = async () => {
      const response = await fetch(url);
      if (response.status === 200 || response.status === 404) return make(response);
      if (!response.headers.has("x-mlstrat-media")) return null;
      const why = await response.text();
      if (response.status !== 202) wait(`The ${noun} cannot be fetched now`, why);
      else if (!standIn && waited() > PATIENCE) wait(`Waiting for the ${noun}`, why);
      return null;
    };
    (async () => {
      while (!signal.aborted) {
        const isWanted = !standIn || standIn.isConnected || waited() < FORGOTTEN;
        const node = isWanted && (await attempt().catch(() => null));
        if (node) return arrive(node);
        await pause(Math.min(standIn?.isConnected ? 500 : 1500, 120 + waited() / 4));
      }
      resolve(h("div"));
    })();
  });
}
