"""Tagging clips, and pictures that come from a slow store."""

import os
import shutil

from benchmarks import data
from benchmarks.targets import bare_latency, fresh
from benchmarks.timing import key_latency, new_page
from mlstrat import Project, allow_store
from tests.helpers import animals
from tests.server import Server
from tests.sounds import with_clips
from tests.stores import WebStore

_EXAMPLES = 400


def _tagged(scratch, source, **pace):
    """The latency, and how many cards were on show before their picture or clip."""
    project = Project(fresh(scratch))
    project.import_run(source)
    project.categories.add("unclear")
    server = Server("open", "--project", project.path)
    try:
        with new_page() as page:
            page.goto(server.url)
            page.locator(".stage > :is(img, .clip, .arrived)").wait_for()
            page.locator(".stage").evaluate(
                """stage => {
                  window.early = 0;
                  new MutationObserver(() => (early += Boolean(stage.querySelector('.waiting'))))
                    .observe(stage, {childList: true});
                }"""
            )
            return key_latency(page, "Shift+Digit2", **pace), page.evaluate("early")
    finally:
        server.kill()


def clips_and_stores(scratch):
    bare = bare_latency(scratch)
    yield "Bare page that swaps a picture, p50 / p95", f"{bare[0]:.0f} / {bare[1]:.0f} ms", ""

    def told(ours, bare=bare):
        return f"{ours[0]:.0f} / {ours[1]:.0f} ms, {ours[1] / bare[1]:.2f}× bare"

    frame = animals(_EXAMPLES, wrong=lambda i: i % 10 > 0)
    clips = with_clips(frame, scratch / "sound", seconds=5, endings=["flac"])
    yield (
        "Tag and advance, clips of 5 s, too fast for any to start",
        told(_tagged(scratch, clips)[0]),
        "1.25× at p95",
    )
    slowly = {"presses": 100, "pause": 0.4}
    figure = told(_tagged(scratch, clips, **slowly)[0], bare_latency(scratch, **slowly))
    yield "The same at 2.5 keys a second, each while a clip plays", figure, "1.25× at p95"

    os.environ.update(MLSTRAT_SETTINGS=str(scratch / "settings"), MLSTRAT_CACHE=str(scratch / "cache"))
    shutil.rmtree(scratch / "cache", ignore_errors=True)
    data.pictures(scratch, _EXAMPLES)
    store = WebStore(scratch / "images", delay=0.1)
    try:
        allow_store(store.url)
        # In a folder of its own, or the local copies would be found.
        file = scratch / "addresses" / "run.csv"
        file.parent.mkdir(exist_ok=True)
        frame.assign(image=[f"{store.url}/{i}.jpg" for i in range(_EXAMPLES)]).to_csv(file, index=False)
        ours, early = _tagged(scratch, file)
    finally:
        store.close()
    yield "Tag and advance, uncached pictures behind 100 ms of delay", told(ours), "1.25× at p95"
    yield "Cards that came before their picture", str(early), "0"


PARTS = (clips_and_stores,)
