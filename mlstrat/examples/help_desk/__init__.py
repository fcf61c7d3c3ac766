"""The graded demo's data: questions to a shop's help desk, and a small language model's real answers.

``python -m mlstrat.examples.help_desk`` regenerates the two runs in ``answered/``. `questions` writes the questions,
and `answering` has the model answer them under two system prompts and grades the answers. The model is Hugging Face's
SmolLM2-360M-Instruct, under the Apache 2.0 licence.

``answered/reviews.jsonl`` has the tags and notes that `demo_project` starts the demo with. They are model-labelled: a
larger model read each output. A review quotes the output that it describes. New answers can differ on another
processor, and ``tests/test_demos.py`` then says which reviews to write again.
"""

from pathlib import Path

ANSWERED = Path(__file__).parent / "answered"
