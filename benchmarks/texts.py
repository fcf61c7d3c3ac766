"""Generated text: tagging long outputs, and what Browse and the tally do with many."""

import numpy as np
import pandas as pd

from benchmarks.targets import bare_latency, fresh
from benchmarks.timing import command, key_latency, memory, new_page, process, seconds
from mlstrat import Filter, Project
from tests.helpers import review
from tests.server import Server


def prose(count, characters, seed, markdown=False):
    """Texts of made-up words, as unevenly common as real ones, in paragraphs."""
    random = np.random.default_rng(seed)
    letters = np.array(list("etaoinshrdlucmfwypvbgk"))
    vocabulary = np.array(["".join(random.choice(letters, 2 + n % 7)) for n in range(30_000)], object)
    vocabulary[25] += ".\n\n- **Next** " if markdown else ".\n"
    words = vocabulary[(random.zipf(1.15, (count, characters // 6)) - 1) % len(vocabulary)]
    return [" ".join(text) for text in words]


def answers(count, output, markdown=False):
    return pd.DataFrame(
        {
            "id": [f"q{i}" for i in range(count)],
            "question": prose(count, 240, 1),
            "reference": prose(count, 240, 2),
            "output": prose(count, output, 3, markdown),
            "correct": np.arange(count) % 2 == 0,
        }
    )


def reading(scratch):
    bare = bare_latency(scratch)
    yield "Bare page that swaps a picture, p50 / p95", f"{bare[0]:.0f} / {bare[1]:.0f} ms", ""
    for kind in ("plain", "Markdown"):
        project = Project(fresh(scratch))
        project.import_run(answers(2000, 20_000, kind == "Markdown"), task="graded")
        project.categories.add("vague")
        server = Server("open", "--project", project.path)
        with new_page() as page:
            page.goto(server.url)
            ours = key_latency(page, "Shift+Digit2")
            figure = f"{ours[0]:.0f} / {ours[1]:.0f} ms, {ours[1] / bare[1]:.2f}× bare"
            yield f"Tag and advance, {kind} outputs of 20 kB", figure, "1.25× at p95"
            yield "Its server's memory", f"{memory(server.process.pid, 'VmRSS'):.0f} MB", ""
        server.kill()


def many_texts(scratch):
    file = scratch / "answers.jsonl"
    answers(100_000, 500).to_json(file, orient="records", lines=True)
    bare = process("-c", f"import pandas; pandas.read_json({str(file)!r}, lines=True)")[0]
    taken, peak = command("import", file, "--task", "graded", "--project", fresh(scratch))
    yield (
        "Import 100,000 graded examples of 1 kB",
        f"{taken:.1f} s, {taken / bare:.1f}× `read_json`, {peak:.0f} MB",
        "",
    )
    project = Project(scratch / "fresh")
    project.categories.add("vague")
    for example in review(project, 200, lambda example: ["vague"] * (example[-2] in "123")):
        project.tags.note(example, " ".join(project.browse.card(Filter(), example).text.split()[:5]))
    sought = iter(["ao", "not there at all", "Etaoin", "é", "s r", "q9999"])
    slowest = max(seconds(lambda: project.browse.page(Filter(search=next(sought))), 1) for _ in range(6))
    yield "Search them, the slowest of six", f"{1000 * slowest:.0f} ms", "200 ms"
    work = {
        "Slices by word and length": project.browse.slices,
        "Group 200 notes": lambda: project.browse.page(Filter(by_notes=True)),
        "Add a rule": lambda: project.guesses.add("long", "output", at_least=80),
        "Assisted tally from words": lambda: project.tally(assisted=True),
        '"Probably also" from words': lambda: project.browse.page(Filter(probably="vague")),
    }
    for name, each in work.items():
        first = seconds(each, 1)
        yield name, f"{seconds(each):.2f} s; the first time, {first:.2f} s", ""


PARTS = (reading, many_texts)
