"""Pictures turned into embeddings by a pretrained model. Needs the `vision` extra."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from mlstrat.arrays import Floats, Ints
from mlstrat.errors import MlstratError
from mlstrat.media import pictures
from mlstrat.messages import UseOption
from mlstrat.progress import track

DEFAULT_MODEL = "facebook/dinov2-small"
_LARGEST = 640
"""Pictures are decoded at no more than this, which is still above what models take in."""


class Embedder:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise MlstratError(
                f'Embedding pictures needs {error.name}. In mlstrat\'s source folder, run: pip install ".[vision]"'
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.processor = transformers.AutoImageProcessor.from_pretrained(model)
            network = transformers.AutoModel.from_pretrained(model)
        except (OSError, ValueError, ImportError) as error:
            raise MlstratError(
                f'The model "{model}" could not be loaded: {str(error).strip().splitlines()[0]}\n'
                f"Where there is a network, run: hf download {model} --local-dir DIR",
                UseOption("Then name that folder", {"model": None}),
            ) from error
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.network = getattr(network, "vision_model", network).to(self.device).eval()
        self.batch = 16 if self.device.type == "cpu" else 128

    def prepare(self, files: Sequence[str]) -> tuple[list[int], Any]:
        """The positions of the readable files, and their pixels."""
        images = {}
        for position, file in enumerate(files):
            try:
                images[position] = pictures.load(file, _LARGEST)
            except MlstratError:
                continue
        return list(images), self.processor(list(images.values()), return_tensors="pt")[
            "pixel_values"
        ] if images else None

    def forward(self, pixels: Any) -> Floats:
        import torch

        with torch.inference_mode():
            output = self.network(pixel_values=pixels.to(self.device, self.network.dtype))
        pooled = (
            output.pooler_output
            if getattr(output, "pooler_output", None) is not None
            else output.last_hidden_state.mean(1)
        )
        return pooled.flatten(1).float().cpu().numpy()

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
