// What stands for an example: its picture, its text, its details, or the reason why its picture is missing.

import { h } from "./dom.js";

export const pictureUrl = (data, id, side) =>
  `${data.api}/picture?${new URLSearchParams({ id, side, v: data.pictures })}`;

export function detailList(details) {
  return h("dl.details", {}, Object.entries(details).flatMap(([k, v]) => [h("dt", {}, k), h("dd", {}, v)]));
}

/** Resolves once the face can be painted at once. A server that is down is waited for: that is no missing picture. */
export async function loadFace(data, card, side, signal) {
  const marked = (node) => {
    node.dataset.exampleId = card.id;
    return node;
  };
  if (!card.has_picture) {
    const body = card.text ? h("p", { dir: "auto" }, card.text) : detailList({ id: card.id, ...card.details });
    return marked(h(".face.words", {}, body));
  }
  const url = pictureUrl(data, card.id, side);
  while (!signal.aborted) {
    const image = h("img.face", { src: url, alt: `Example ${card.id}`, draggable: "false" });
    try {
      await image.decode();
      image.classList.toggle("tiny", Math.max(image.naturalWidth, image.naturalHeight) <= 96);
      return marked(image);
    } catch {
      const response = await fetch(url).catch(() => null);
      if (response?.status === 404 || response?.ok) {
        const why = response.ok ? "The browser cannot show this picture." : await response.text();
        return marked(h(".face.words.missing", { title: why }, h("strong", {}, "Image missing"), h("p", {}, why)));
      }
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
  }
  return h("div");
}

/** A frame that shows one face, and zooms into a picture by click, wheel or key. */
export function stage(data) {
  const node = h(".stage");
  let scale = 1;
  const picture = () => node.querySelector("img");
  const zoom = (to) => {
    const image = picture();
    if (!image) return;
    scale = Math.min(12, Math.max(1, to));
    image.style.scale = scale;
    node.classList.toggle("zoomed", scale > 1);
    const full = pictureUrl(data, image.dataset.exampleId, 4096);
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
  const pan = (key) => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
    if (scale === 1 || !step) return false;
    const [x, y] = (picture().style.transformOrigin || "50% 50%").split(" ").map(parseFloat);
    aim(...[x, y].map((at, axis) => Math.min(1, Math.max(0, at / 100 + step[axis] / 4))));
    return true;
  };
  const show = (face) => {
    if (scale > 1) zoom(1);
    node.replaceChildren(face);
  };
  return { node, show, toggle, pan };
}
