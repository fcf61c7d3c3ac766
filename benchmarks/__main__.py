"""Time everything, and print the tables of docs/performance.md. Needs Linux, Chromium and the dev extra."""

import tempfile
from pathlib import Path

import click

from benchmarks import matrix, media, targets, tasks, texts

TARGETS = (*targets.PARTS, *texts.PARTS, *tasks.PARTS, *media.PARTS)
PARTS = {part.__name__: part for part in (*TARGETS, *matrix.PARTS)}


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--rows", multiple=True, type=int, default=[1000, 100_000, 1_000_000], show_default=True)
@click.option("--classes", multiple=True, type=int, default=[10, 1000], show_default=True)
@click.option("--keep", type=Path, help="Keep the generated inputs in this folder, for the next run.")
def main(parts, rows, classes, keep):
    chosen = [PARTS[name] for name in parts or PARTS]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (keep or Path(temporary)).resolve()
        scratch.mkdir(exist_ok=True)
        line("What", "Measured", "Target")
        line(*["---"] * 3)
        for part in filter(TARGETS.__contains__, chosen):
            for cells in part(scratch):
                line(*cells)
        sizes = [(size, count) for size in rows for count in classes]
        print()
        line("Seconds, at examples × classes", *(f"{size:,} × {count:,}" for size, count in sizes))
        line(*["---"] * (len(sizes) + 1))
        for part in filter(matrix.PARTS.__contains__, chosen):
            columns = [dict(part(scratch, *size)) for size in sizes]
            for name in max(columns, key=len):
                line(name, *(column.get(name, "") for column in columns))


main()
