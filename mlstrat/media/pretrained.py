"""Loading a pretrained network, for pictures or for texts. Needs the `vision` extra."""

import inspect
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from mlstrat.errors import MlstratError
from mlstrat.messages import UseOption
from mlstrat.paths import user_path

Medium = Literal["picture", "text"]

DEFAULT_MODELS: dict[Medium, str] = {
    "picture": "facebook/dinov2-small",
    "text": "sentence-transformers/all-MiniLM-L6-v2",
}
_ARGUMENTS: dict[Medium, str] = {"picture": "pixel_values", "text": "input_ids"}
"""What a network's `forward` calls each."""


class Checkpoint:
    """A model by its Hugging Face name or its folder, and what it is wanted for."""

    def __init__(self, model: str, medium: Medium) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise MlstratError(
                f'Embedding {medium}s needs {error.name}. In mlstrat\'s source folder, run: pip install ".[vision]"'
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.model, self.medium = model, medium
        self.source = str(user_path(model)) if model.startswith("~") else model
        if (os.path.isabs(self.source) or model.startswith(".")) and not os.path.isdir(self.source):
            raise self.refusal("could not be loaded: there is no such folder")
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._lacking: list[str] = []

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Turn a failure to read any of the model's files into one message."""
        try:
            yield
        except MlstratError:
            raise
        except ImportError as error:
            cause = " ".join(str(error).split()).partition(" Please note")[0]
            raise MlstratError(
                f'The model "{self.model}" needs a package that is not installed. {cause}'
            ) from error
        except Exception as error:  # the hub, the loader and each format of weights have errors of their own
            cause = str(error).strip().partition("\n")[0].partition(" If you were")[0]
            raise MlstratError(
                f'The model "{self.model}" could not be loaded: {cause}\n'
                "Without a network, download it elsewhere with: hf download NAME --local-dir DIR",
                UseOption("Name that folder, or another model,", {"model": None}),
            ) from error

    def network(self, subfolder: str = "") -> Any:
        """The network, with NaN for the weights that the checkpoint lacks."""
        import transformers

        with self.loading():
            network, report = transformers.AutoModel.from_pretrained(
                self.source, subfolder=subfolder, output_loading_info=True
            )
        arguments = inspect.signature(network.forward).parameters
        takes = [medium for medium, argument in _ARGUMENTS.items() if argument in arguments]
        if takes and self.medium not in takes:
            raise self.refusal(f"is for {takes[0]}s, but there are {self.medium}s to embed")
        self._lacking = sorted(report["missing_keys"])
        _poison(network, self._lacking)
        return network

    def refusal(self, cause: str) -> MlstratError:
        """The error for a model that is of no use. `cause` goes on from "The model"."""
        another = UseOption("Choose another model", {"model": DEFAULT_MODELS[self.medium]})
        return MlstratError(f'The model "{self.model}" {cause}.', another)

    def refusal_of_nan(self) -> MlstratError:
        if self._lacking:
            return self.refusal(f"lacks weights that it needs, such as {self._lacking[0]}")
        return self.refusal(f"gives NaN for a {self.medium}")


def _poison(network: Any, names: list[str]) -> None:
    """Set these weights to NaN. Transformers fills them at random, and whatever rests on them must not pass for a result."""
    weights = network.state_dict()
    for name in names:
        if name in weights and weights[name].is_floating_point():
            weights[name].fill_(float("nan"))
