// What Streamlit runs for every component. It loads the component's module, and mounts it once for as long
// as its data stays the same. A module's `mount(root, data, signal, rerunPage)` may return a function that refreshes it.

const mounted = new WeakMap();

/** Fetch the modules side by side, not one import after another. */
function preload(modules) {
  for (const href of modules) {
    if (document.head.querySelector(`link[href="${href}"]`)) continue;
    document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href }));
  }
}

function failure(error) {
  console.error(error);
  const again = Object.assign(document.createElement("a"), { href: location.href, textContent: "Reload the page" });
  const said = Object.assign(document.createElement("p"), { className: "failed", role: "alert", title: error.message });
  said.append("This part of the page failed to load. ", again);
  return said;
}

export default function ({ data, parentElement, setTriggerValue }) {
  const identity = JSON.stringify({ ...data, version: null });
  let current = mounted.get(parentElement);
  if (current?.identity === identity) {
    current.refresh?.();
  } else {
    current?.stop();
    const root = parentElement.appendChild(document.createElement("div"));
    const life = new AbortController();
    const mine = { identity, stop: () => (life.abort(), root.remove(), mounted.delete(parentElement)) };
    mounted.set(parentElement, (current = mine));
    root.append(Object.assign(document.createElement("p"), { className: "loading", textContent: "Loading…" }));
    preload(data.modules);
    import(new URL(data.module, location.href).href)
      .then((module) => {
        root.replaceChildren();
        if (!life.signal.aborted) mine.refresh = module.mount(root, data, life.signal, (outcome) => mine.trigger("rerun", { ...outcome, at: Date.now() }));
      })
      .catch((error) => {
        life.abort();
        root.replaceChildren(failure(error));
      });
  }
  current.trigger = setTriggerValue;
  return current.stop;
}
