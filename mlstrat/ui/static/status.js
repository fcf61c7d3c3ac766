// On every page: sends what an earlier visit left unsent, and speaks up only if that fails.

import { outboxOf, saveIndicator } from "./outbox.js";

export function mount(root, data, signal) {
  root.append(saveIndicator(outboxOf(data.api), signal, { quiet: true }));
}
