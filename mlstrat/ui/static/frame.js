// On every page: saves a file that the page has made (see mlstrat/ui/downloads.py), and sees typed values home.

import { h } from "./dom.js";

const fetched = new Set(); // the component is mounted again on every page
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function mount(root, { download }) {
  if (download && !fetched.has(download)) h("a", { href: download, download: "" }).click();
  fetched.add(download);
}

// A box sends its value when the focus leaves it. A link that is followed at once would cut that short, so it waits.
let [typing, sent] = [false, -Infinity];
addEventListener("input", (event) => (typing = event.target instanceof HTMLInputElement), { capture: true });
addEventListener("focusout", () => ([typing, sent] = [false, typing ? performance.now() : sent]), { capture: true });
addEventListener("click", waitForTypedValue, { capture: true });

async function waitForTypedValue(event) {
  const link = event.target.closest?.("[data-testid=stPageLink] a");
  if (!link || event.ctrlKey || event.metaKey || performance.now() - sent > 1000) return;
  event.preventDefault();
  event.stopPropagation();
  const isDrawing = () => document.querySelector("[data-test-script-state]:not([data-test-script-state=notRunning])");
  await pause(150);
  while (isDrawing() && performance.now() - sent < 3000) await pause(30);
  sent = -Infinity;
  link.click();
}
