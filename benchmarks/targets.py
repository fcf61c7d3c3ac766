"""The figures that have a target, each beside a baseline from the same run where there is one."""

import shutil
import statistics
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd

import mlstrat
from benchmarks import data
from benchmarks.timing import command, key_latency, memory, new_page, process, seconds
from mlstrat import Filter, Project, export
from tests.helpers import SHARED
from tests.server import Server, free_port

_BARE_PAGE = """<div class="stage" style="width: 690px; height: 620px"></div><script>
const stage = document.querySelector('.stage'), ready = [];
let next = 0;
const fetchOne = () => {
  const image = new Image();
  image.style = 'width: 100%; height: 100%; object-fit: contain';
  image.src = `images/${next++}.jpg`;
  image.decode(), ready.push(image);
};
const swap = () => (stage.replaceChildren(ready.shift()), fetchOne());
for (let i = 0; i < 12; i++) fetchOne();
swap();
addEventListener('keydown', event => event.key !== 'Shift' && (event.stopImmediatePropagation(), swap()));
</script>"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


def fresh(scratch, name="fresh"):
    shutil.rmtree(scratch / name, ignore_errors=True)
    return scratch / name


def _imported(scratch, rows):
    project = Project(fresh(scratch))
    project.import_run(data.predictions_file(scratch, rows))
    for name in data.CATEGORIES:
        project.categories.add(name)
    return project


def starting(scratch):
    command("--help")
    yield "`--help`", f"{statistics.median(command('--help')[0] for _ in range(5)):.2f} s", "0.2 s"
    project, taken = _imported(scratch, 100_000), []
    for _ in range(5):
        with new_page() as page:
            start = time.perf_counter()
            server = Server("open", "--project", project.path)
            page.goto(server.url, wait_until="commit")
            page.evaluate("""() => new Promise(done => {
                const host = () => document.querySelector('.st-key-tagger [data-testid=stBidiComponentIsolated]');
                const look = () => (host()?.shadowRoot?.querySelector('img') ? done() : setTimeout(look, 5));
                look();
            })""")
            taken.append(time.perf_counter() - start)
            server.kill()
    yield "Start to first picture, 100,000 rows", f"{statistics.median(taken):.2f} s", "1.8 s"


def bare_latency(scratch, **pace):
    """Of a page that does nothing but swap what is on its stage."""
    data.pictures(scratch, 1000)
    (scratch / "bare.html").write_text(_BARE_PAGE)
    with (
        ThreadingHTTPServer(("127.0.0.1", free_port()), partial(_Quiet, directory=scratch)) as files,
        new_page() as page,
    ):
        threading.Thread(target=files.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{files.server_port}/bare.html")
        bare = key_latency(page, "Shift+Digit2", **pace)
        files.shutdown()
    return bare


def tagging(scratch):
    bare = bare_latency(scratch)
    yield "Bare page that swaps a picture, p50 / p95", f"{bare[0]:.0f} / {bare[1]:.0f} ms", ""

    def told(ours):
        return f"{ours[0]:.0f} / {ours[1]:.0f} ms, {ours[1] / bare[1]:.2f}× bare"

    for rows in (100_000, 1_000_000):
        project = _imported(scratch, rows)
        server = Server("open", "--project", project.path)
        with new_page() as page:
            page.goto(server.url)
            yield f"Tag and advance, {rows:,} rows", told(key_latency(page, "Shift+Digit2")), "1.25× at p95"
            if rows == 100_000:
                yield (
                    "Server memory while tagging, 100,000 rows",
                    f"{memory(server.process.pid, 'VmRSS'):.0f} MB",
                    "250 MB",
                )
                project.audit.start()
                page.goto(f"{server.url}/labels?section=Audit")
                yield "Audit and advance", told(key_latency(page, "x")), "as tagging"
                page.goto(f"{server.url}/labels?section=Review")
                yield "Reject a proposal and advance", told(key_latency(page, "x", 140)), "as tagging"
        server.kill()


def importing(scratch):
    taken = {}
    for rows in (100_000, 1_000_000):
        file = data.predictions_file(scratch, rows)
        bare = statistics.median(
            process("-c", f"import pandas; pandas.read_csv({str(file)!r})")[0] for _ in range(3)
        )
        taken[rows], peak = sorted(command("import", file, "--project", fresh(scratch)) for _ in range(3))[1]
        figure = f"{taken[rows]:.2f} s, {taken[rows] / bare:.1f}× `read_csv`, {peak:.0f} MB"
        yield f"Import {rows:,} rows", figure, "1.5 s" if rows == 100_000 else "10×, 1,500 MB"
    frame = data.predictions(50_000, 10)
    (scratch / "run.xlsx").write_bytes(export.to_xlsx(frame))
    frame.to_json(scratch / "run.jsonl", orient="records", lines=True)
    for name in ("run.xlsx", "run.jsonl"):
        figure = "{:.2f} s, {:.0f} MB".format(*command("import", scratch / name, "--project", fresh(scratch)))
        yield f"Import 50,000 rows of {name.partition('.')[2]}", figure, ""
    wide = scratch / "wide.csv"
    if not wide.exists():
        data.with_probabilities(data.predictions(50_000, 1000), 1000).to_csv(
            wide, index=False, float_format="%.6f"
        )
    yield (
        "Import 50,000 × 1,000 probabilities",
        "{:.1f} s, {:.0f} MB".format(*command("import", wide, "--project", fresh(scratch))),
        "10 s",
    )


def correcting(scratch):
    project, frame = _imported(scratch, 100_000), data.predictions(100_000, 10)
    project.labels.propose(frame.head(10_000)[["id"]].assign(label="exclude"))
    project.backup(fresh(scratch, "copy"))
    whole = command("labels", "accept", "--all", "--project", scratch / "copy")[0]
    yield (
        "Accept 10,000 corrections",
        f"{seconds(project.labels.accept, 1):.2f} s; the command, {whole:.2f} s",
        "1 s",
    )


# Runs `act`, and gives the milliseconds until `done` holds in a frame.
_UNTIL = """(node, [act, done]) => new Promise(resolve => {
  let from;
  addEventListener(act, event => (from = event.timeStamp), true);
  const stop = Event.prototype.stopImmediatePropagation;
  Event.prototype.stopImmediatePropagation = function () { from = this.timeStamp; stop.call(this); };
  const test = new Function('root', `return ${done}`), root = node.getRootNode();
  window.until = new Promise(finish => {
    const look = () => (from !== undefined && test(root) ? finish(performance.now() - from) : requestAnimationFrame(look));
    look();
  });
  resolve();
})"""


def browsing(scratch):
    server = Server("open", "--project", _imported(scratch, 1_000_000).path)
    with new_page() as page:
        page.goto(f"{server.url}/browse")
        stored, filtered = [], []
        for turn in range(5):
            page.locator(".tile img").nth(20).wait_for()
            page.wait_for_timeout(500)
            page.locator(".tile").first.click()
            page.locator(".tile").nth(19).click(modifiers=["Shift"])
            page.locator(".browser").evaluate(
                _UNTIL, ["keydown", "root.querySelector('.saved').dataset.state === 'saved'"]
            )
            page.keyboard.press("2")
            stored.append(page.evaluate("until"))
            page.get_by_role("combobox", name="Label").click()
            shown = f"root.querySelectorAll('.tile[title*=\"Label: class {turn}\"] img').length >= 14"
            page.locator(".browser").evaluate(_UNTIL, ["pointerup", shown])
            page.get_by_role("option", name=f"class {turn}").click()
            filtered.append(page.evaluate("until"))
    server.kill()
    yield "Tag 20 in the grid, until stored, 1,000,000 rows", f"{statistics.median(stored):.0f} ms", "100 ms"
    yield (
        "Change a filter, to its first pictures, 1,000,000 rows",
        f"{statistics.median(filtered):.0f} ms",
        "500 ms",
    )


def analysing(scratch):
    rng, nowhere = np.random.default_rng(0), ("--project", scratch / "none")
    results = pd.DataFrame(rng.choice(4, 10**6)[:, None] <= np.arange(4), columns=list("abcd")).astype(int)
    results.to_csv(scratch / "results.csv", index_label="id")
    yield (
        "`ceiling`, 1,000,000 rows",
        f"{command('ceiling', scratch / 'results.csv', *nowhere)[0]:.2f} s",
        "2 s",
    )
    yield "`ocr`", f"{command('ocr', *nowhere)[0]:.0f} s", "60 s"
    data.trace(100_000, 6).to_csv(scratch / "trace.csv", index=False)
    yield (
        "`spill`, depth 6, 100,000 examples",
        "{:.1f} s, {:.0f} MB".format(*command("spill", scratch / "trace.csv", *nowhere)),
        "10 s",
    )
    file = data.predictions_file(scratch, 1_000_000)
    yield (
        "`split`, 1,000,000 rows",
        f"{command('split', file, '-o', scratch / 'splits.csv', *nowhere)[0]:.2f} s",
        "3 s",
    )
    yield (
        "`diagnose`, 1,000,000 rows",
        f"{command('diagnose', '--project', _imported(scratch, 1_000_000).path)[0]:.2f} s",
        "3 s",
    )


def spilling(scratch):
    from mlstrat.analysis.spill.ratios import random_ratios, to_spills
    from mlstrat.analysis.spill.search import search
    from mlstrat.analysis.spill.trace import replay, thresholds_for
    from mlstrat.api.pipelines.spills import trace_tree
    from mlstrat.inputs.analyses.cascades import read_cascade

    if (file := SHARED / "data/cascade/trace.csv").exists():
        root, dev, _ = trace_tree(read_cascade(file).rows)
        root, result = root.only(dev), mlstrat.spill(file)
        ours = seconds(lambda: replay(root, search(root)[0]))
        theirs = seconds(lambda: replay(root, thresholds_for(root, to_spills(random_ratios(10_000, 3)))))
        yield (
            "Spill frontier, 64-class cascade",
            f"{ours:.2f} s, {ours / theirs:.2f}× 10,000 random settings",
            "0.25×",
        )
        speed_up = result.reference.cost / result.pick(floor=0.9 * result.reference.accuracy).cost
        yield "Its speed-up on dev at a 10% drop", f"{speed_up:.2f}×", "7.0×"


def embedding(scratch):
    project = _imported(scratch, 100_000)
    project.embeddings.add(np.random.default_rng(0).standard_normal((100_000, 384), np.float32))
    first, later = (
        seconds(lambda: project.browse.page(Filter(show="all", like="e1")), times) for times in (1, 5)
    )
    yield (
        '"More like this", 100,000 × 384',
        f"{later * 1000:.0f} ms; the first time, {first * 1000:.0f} ms",
        "200 ms",
    )
    distinct = _imported(scratch, data.DISTINCT_PICTURES)
    taken = seconds(lambda: distinct.browse.page(Filter(near_duplicates=True)), 1)
    yield f"Near-duplicates among {data.DISTINCT_PICTURES:,} pictures, the first time", f"{taken:.1f} s", ""
    try:
        from mlstrat.media.vision import Embedder

        embedder = Embedder()
    except mlstrat.MlstratError:
        return
    files = [str(scratch / f"images/{number}.jpg") for number in range(160)]
    pixels = embedder.prepare(files[: embedder.batch])[1]
    embedder.forward(pixels)
    bare = seconds(lambda: [embedder.forward(pixels) for _ in range(len(files) // embedder.batch)])
    ours = seconds(lambda: list(embedder.batches(files)))
    yield (
        "`embed`, with the model loaded",
        f"{len(files) / ours:.1f} pictures/s, {bare / ours:.0%} of a bare forward pass",
        "90%",
    )


PARTS = [starting, tagging, importing, correcting, browsing, analysing, spilling, embedding]
