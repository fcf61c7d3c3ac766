"""Pictures turned into embeddings by a pretrained model. Needs the `vision` extra."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from PIL import Image

from mlstrat.arrays import Floats, Ints
from mlstrat.errors import MlstratError, UnavailableError
from mlstrat.media import blobs, pictures
from mlstrat.media.pretrained import DEFAULT_MODELS, Checkpoint
from mlstrat.progress import track

_LARGEST = 640
"""Pictures are decoded at no more than this, which is still above what models take in."""


def _pooler(output: Any) -> Any:
    return output.pooler_output


def _first_token(output: Any) -> Any:
    """What a ViT's pooler takes in, and what its classifier is trained on."""
    return output.last_hidden_state[:, 0] if output.last_hidden_state.ndim == 3 else _mean(output)


def _mean(output: Any) -> Any:
    """Over the tokens, or over the places of a feature map."""
    features = output.last_hidden_state
    return features.mean(1) if features.ndim == 3 else features.flatten(2).mean(2)


class Embedder:
    def __init__(self, model: str = DEFAULT_MODELS["picture"]) -> None:
        checkpoint = Checkpoint(model, "picture")
        network = checkpoint.network()
        with checkpoint.loading():
            from transformers import AutoImageProcessor

            self.processor = AutoImageProcessor.from_pretrained(checkpoint.source)
        if hasattr(
            network.config, "mask_ratio"
        ):  # a masked autoencoder would hide random parts of each picture
            network.config.mask_ratio = 0.0
        self.device = checkpoint.device
        self.network = getattr(network, "vision_model", network).to(self.device).eval()
        self.batch = 16 if self.device.type == "cpu" else 128
        self._pool = self._trained_pooling(checkpoint)

    def _trained_pooling(self, checkpoint: Checkpoint) -> Callable[[Any], Any]:
        """The first way to a vector that passes through none of the weights that the checkpoint lacks."""
        try:
            output = self._run(self._pixels([Image.linear_gradient("L").convert("RGB")]))
        except (TypeError, ValueError, RuntimeError, AttributeError) as error:
            raise checkpoint.refusal("does not run on a picture alone") from error
        has_pooler = getattr(output, "pooler_output", None) is not None
        if not has_pooler and getattr(output, "last_hidden_state", None) is None:
            raise checkpoint.refusal("gives no features of a picture")
        for pool in (_pooler, _first_token) if has_pooler else (_mean,):
            if pool(output).isfinite().all():
                return pool
        raise checkpoint.refusal_of_nan()

    def _pixels(self, images: list[Image.Image]) -> Any:
        return self.processor(images, return_tensors="pt")["pixel_values"]

    def _run(self, pixels: Any) -> Any:
        import torch

        with torch.inference_mode():
            return self.network(pixel_values=pixels.to(self.device, self.network.dtype))

    def prepare(self, files: Sequence[str]) -> tuple[list[int], Any]:
        """The positions of the readable files, and their pixels."""
        images = {}
        for position, file in enumerate(blobs.fetched_ahead(files)):
            try:
                images[position] = pictures.load(file, _LARGEST)
            except UnavailableError:
                raise
            except MlstratError:
                continue
        return list(images), self._pixels(list(images.values())) if images else None

    def forward(self, pixels: Any) -> Floats:
        return self._pool(self._run(pixels)).flatten(1).float().cpu().numpy().copy()

    def batches(self, files: Sequence[str]) -> Iterator[tuple[Ints, Floats]]:
        """Positions in `files` with their embeddings. The next batches are decoded while the model runs."""
        starts = range(0, len(files), self.batch)
        ahead = 1 if self.device.type == "cpu" else 8
        with ThreadPoolExecutor(ahead) as pool:
            jobs = [pool.submit(self.prepare, files[start : start + self.batch]) for start in starts[:ahead]]
            for start in track(starts, "Embedding"):
                readable, pixels = jobs.pop(0).result()
                later = start + ahead * self.batch
                jobs.append(pool.submit(self.prepare, files[later : later + self.batch]))
                if readable:
                    yield start + np.array(readable), self.forward(pixels)
