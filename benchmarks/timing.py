"""Clocks for functions, whole commands and the browser."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.helpers import ROOT
from tests.server import launch_chromium

# Installed packages have their bytecode on disk, so the commands timed here may write theirs.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def seconds(work, times=3):
    """The median of a few runs."""
    taken = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        taken.append(time.perf_counter() - start)
    return statistics.median(taken)


def process(*args):
    """Seconds and peak megabytes of a whole Python process."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, *map(str, args)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    peak = 0
    while child.poll() is None:
        peak = max(peak, memory(child.pid, "VmHWM"))
        time.sleep(0.005)
    assert child.returncode in (0, 1) and b"Traceback" not in (said := child.stderr.read()), (
        args,
        said if child.returncode < 2 else child.stderr.read(),
    )
    return time.perf_counter() - start, peak


def command(*args):
    return process("-m", "mlstrat", *args)


def memory(pid, kind):
    try:
        with open(f"/proc/{pid}/status") as status:
            return next((int(line.split()[1]) / 1000 for line in status if line.startswith(kind)), 0)
    except OSError:
        return 0


@contextmanager
def new_page():
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        yield page
        browser.close()


# From the key event to the end of the frame that draws another example.
_KEY_CLOCK = """stage => {
  window.latencies = [];
  let pressed;
  const stop = Event.prototype.stopImmediatePropagation;
  Event.prototype.stopImmediatePropagation = function () { pressed = this.timeStamp; stop.call(this); };
  new MutationObserver(changes => {
    if (!changes.some(({removedNodes}) => [...removedNodes].some(node => !node.matches('.upcoming')))) return;
    const from = pressed;
    requestAnimationFrame(() => {
      const after = new MessageChannel();
      after.port1.onmessage = () => latencies.push(performance.now() - from);
      after.port2.postMessage(0);
    });
  }).observe(stage, {childList: true});
}"""


def key_latency(page, key, presses=150, pause=0.11):
    """Milliseconds at the median and the 95th percentile, by default at about eight keys a second."""
    page.locator(".stage > :not(.end)").first.wait_for()
    page.wait_for_timeout(1500)
    page.locator(".stage").evaluate(_KEY_CLOCK)
    for number in range(presses):
        page.keyboard.press(key)
        time.sleep(pause + number % 7 * 0.003)  # uneven, so as not to fall in step with the frames
    measured = page.evaluate("latencies")
    assert len(measured) >= 0.95 * presses, f"only {len(measured)} of {presses} keys moved on"
    cuts = statistics.quantiles(measured, n=20)
    return cuts[9], cuts[18]


_REDRAW_CLOCK = """() => {
  const app = document.querySelector('[data-testid=stApp]');
  window.redrawn = new Promise(done => {
    let from;
    addEventListener('pointerup', event => (from = event.timeStamp), true);
    const observer = new MutationObserver(() => {
      if (from === undefined || app.dataset.testScriptState !== 'notRunning') return;
      observer.disconnect();
      requestAnimationFrame(() => done(performance.now() - from));
    });
    observer.observe(app, {attributeFilter: ['data-test-script-state']});
  });
}"""


def redraw(page, target):
    """Seconds from a click until Streamlit has run the page and the browser is drawing it."""
    target.wait_for()
    page.wait_for_timeout(500)
    page.evaluate(_REDRAW_CLOCK)
    target.click()
    taken = page.evaluate("redrawn") / 1000
    assert not page.get_by_test_id("stException").count()
    return taken
