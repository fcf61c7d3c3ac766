// Has the browser save a file that the page has made: see mlstrat/ui/downloads.py.

import { h } from "./dom.js";

const fetched = new Set(); // the component is mounted again on every page

export function mount(root, { url }) {
  if (!fetched.has(url)) h("a", { href: url, download: "" }).click();
  fetched.add(url);
}
