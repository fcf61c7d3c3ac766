"""Texts turned into embeddings by a pretrained sentence model. Needs the `vision` extra."""

import inspect
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mlstrat.arrays import Floats, Ints
from mlstrat.media.pretrained import DEFAULT_MODELS, Checkpoint
from mlstrat.media.sentence_recipe import read_recipe
from mlstrat.progress import track

_USUAL_TOKENS = 512
"""The limit for a network that states none."""


class TextEmbedder:
    def __init__(self, model: str = DEFAULT_MODELS["text"]) -> None:
        checkpoint = Checkpoint(model, "text")
        with checkpoint.loading():
            self._recipe = read_recipe(checkpoint)
        network = checkpoint.network(self._recipe.subfolder)
        self._tokenizer = _load_tokenizer(checkpoint, self._recipe.subfolder)
        self._most_tokens = self._recipe.most_tokens or min(
            self._tokenizer.model_max_length,
            getattr(network.config, "max_position_embeddings", _USUAL_TOKENS),
        )
        has_decoder = "decoder_input_ids" in inspect.signature(network.forward).parameters
        self.device = checkpoint.device
        self.network = (network.get_encoder() if has_decoder else network).to(self.device).eval()
        self.batch = 32 if self.device.type == "cpu" else 128
        try:
            trial = self.forward(["A first sentence."])
        except (TypeError, ValueError, RuntimeError, AttributeError, IndexError) as error:
            raise checkpoint.refusal("does not run on a text alone") from error
        if not np.isfinite(trial).all():
            raise checkpoint.refusal_of_nan()

    def forward(self, texts: Sequence[str]) -> Floats:
        """A text that is longer than the model reads is cut at its end."""
        import torch

        recipe = self._recipe
        prompted = [recipe.prompt + text for text in texts]
        inputs = self._tokenizer(
            [text.lower() for text in prompted] if recipe.lower_case else prompted,
            padding=True,
            truncation=True,
            max_length=self._most_tokens,
            return_tensors="pt",
        ).to(self.device)
        with torch.inference_mode():
            tokens = self.network(**inputs).last_hidden_state.float()
            mask = inputs["attention_mask"].unsqueeze(-1).float()
            vectors = torch.cat([pool(tokens, mask) for pool in recipe.poolings], dim=1)
            for layer in recipe.layers:
                vectors = layer(vectors)
        return vectors.cpu().numpy()

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[Ints, Floats]]:
        """Positions in `texts` with their embeddings.

        Texts of like length go together, to spare padding. The longest go first, so that a lack of memory shows at once.
        """
        order = np.argsort([-len(text) for text in texts], kind="stable")
        for start in track(range(0, len(texts), self.batch), "Embedding"):
            positions = order[start : start + self.batch]
            yield positions, self.forward([texts[position] for position in positions])


def _load_tokenizer(checkpoint: Checkpoint, subfolder: str) -> Any:
    import transformers

    with checkpoint.loading():
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            checkpoint.source, subfolder=subfolder, padding_side="right"
        )
    if len(tokenizer) <= len(
        tokenizer.all_special_ids
    ):  # what Transformers makes up when the files are missing
        raise checkpoint.refusal("lacks the files of its tokenizer")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer
