"""A small language model answers the questions, and a simple rule grades it. Needs the `vision` extra."""

import json
from pathlib import Path
from typing import Any

from mlstrat.examples.help_desk.questions import UNKNOWN, questions
from mlstrat.progress import track

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SYSTEM_PROMPTS = {
    "friendly": "You are a shop's friendly help desk. Use the notes to help the customer.",
    "careful": f'Answer from the notes in one short sentence. If the notes do not say, answer "{UNKNOWN}".',
}
"""By the name of the run."""
_MOST_TOKENS = 48
_BATCH = 25


def passes(output: str, reference: str) -> bool:
    """Whether the output contains the reference. Like many real graders, this errs both ways.

    >>> passes("Yes, it is not too late.", "no"), passes("On the 4th of May.", "May 4")
    (True, False)
    """
    return reference.lower() in output.lower()


def _answers(network: Any, tokenizer: Any, system_prompt: str, rows: list[dict[str, str]]) -> list[str]:
    chats = [
        [
            {"role": "system", "content": system_prompt},
            {"role": "user", "content": f"Notes: {row['context']}\n\nQuestion: {row['question']}"},
        ]
        for row in rows
    ]
    prompts = tokenizer.apply_chat_template(
        chats, add_generation_prompt=True, padding=True, return_dict=True, return_tensors="pt"
    )
    tokens = network.generate(**prompts, do_sample=False, max_new_tokens=_MOST_TOKENS)
    return tokenizer.batch_decode(tokens[:, prompts["input_ids"].shape[1] :], skip_special_tokens=True)


def write_runs(folder: Path) -> None:
    """Write a JSON Lines file for each system prompt."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, padding_side="left")
    network = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="bfloat16")
    rows = questions()
    by_topic = sorted(
        rows, key=lambda row: row["topic"]
    )  # so that a batch's answers end at about the same time
    folder.mkdir(parents=True, exist_ok=True)
    for run, system_prompt in SYSTEM_PROMPTS.items():
        outputs = {}
        for start in track(range(0, len(rows), _BATCH), run):
            batch = by_topic[start : start + _BATCH]
            for row, output in zip(batch, _answers(network, tokenizer, system_prompt, batch), strict=True):
                outputs[row["id"]] = output.strip()
        with (folder / f"{run}.jsonl").open("w", encoding="utf-8") as file:
            for row in rows:
                output = outputs[row["id"]]
                answered = {"system_prompt": system_prompt, "output": output}
                print(json.dumps(row | answered | {"correct": passes(output, row["reference"])}), file=file)
