"""How a sentence model wants its tokens made into one vector, from the files that sentence-transformers saves."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from mlstrat.media.pretrained import Checkpoint

Pooling = Callable[[Any, Any], Any]
"""From tokens (text, token, feature) and a mask (text, token, 1) that is 0 for the padding at the end."""


def _weighted_mean(tokens: Any, weights: Any) -> Any:
    return (tokens * weights).sum(1) / weights.sum(1)


_POOLINGS: dict[str, Pooling] = {
    "cls": lambda tokens, mask: tokens[:, 0],
    "max": lambda tokens, mask: tokens.masked_fill(mask == 0, float("-inf")).amax(1),
    "mean": _weighted_mean,
    "mean_sqrt_len_tokens": lambda tokens, mask: (tokens * mask).sum(1) / mask.sum(1).sqrt(),
    "weightedmean": lambda tokens, mask: _weighted_mean(tokens, mask * mask.cumsum(1)),
    "lasttoken": lambda tokens, mask: tokens[range(len(tokens)), mask.sum((1, 2)).long() - 1],
}
_SWITCHES = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}
"""How older models name their poolings."""


@dataclass
class Recipe:
    """The defaults are for a model without those files, such as a plain BERT."""

    subfolder: str = ""
    """Where the network and its tokenizer are."""
    prompt: str = ""
    """What goes before each text."""
    lower_case: bool = False
    most_tokens: int | None = None
    poolings: list[Pooling] = field(default_factory=lambda: [_POOLINGS["mean"]])
    """Their results are put side by side."""
    layers: list[Callable[[Any], Any]] = field(default_factory=list)
    """What the pooled vectors then pass through."""


def read_recipe(checkpoint: Checkpoint) -> Recipe:
    import torch

    general = _json(checkpoint, "config_sentence_transformers.json") or {}
    recipe = Recipe(prompt=general.get("prompts", {}).get(general.get("default_prompt_name"), ""))
    for module in _json(checkpoint, "modules.json") or []:
        folder = PurePosixPath(module["path"])
        match module["type"].rpartition(".")[2]:
            case "Transformer":
                config = _json(checkpoint, folder / "sentence_bert_config.json") or {}
                recipe.subfolder = module["path"]
                recipe.lower_case = config.get("do_lower_case", False)
                recipe.most_tokens = config.get("max_seq_length")
            case "Pooling":
                config = _module_config(checkpoint, folder)
                if recipe.prompt and not config.get("include_prompt", True):
                    raise checkpoint.refusal("leaves its prompt out of the pooling, which mlstrat cannot do")
                recipe.poolings = _poolings(checkpoint, config)
            case "Dense":
                recipe.layers += _dense(checkpoint, folder)
            case "Normalize":
                recipe.layers.append(torch.nn.functional.normalize)
            case other:
                raise checkpoint.refusal(f'has a module "{other}", which mlstrat cannot run')
    return recipe


def _poolings(checkpoint: Checkpoint, config: dict[str, Any]) -> list[Pooling]:
    asked = config.get("pooling_mode") or [name for switch, name in _SWITCHES.items() if config.get(switch)]
    names = [asked] if isinstance(asked, str) else asked or ["mean"]
    if unknown := [name for name in names if name not in _POOLINGS]:
        raise checkpoint.refusal(f'asks for the pooling "{unknown[0]}", which mlstrat does not know')
    return [_POOLINGS[name] for name in names]


def _dense(checkpoint: Checkpoint, folder: PurePosixPath) -> list[Any]:
    """A linear layer and its activation."""
    import torch
    from transformers.modeling_utils import load_state_dict

    config = _module_config(checkpoint, folder)
    file = _file(checkpoint, folder / "model.safetensors") or _file(checkpoint, folder / "pytorch_model.bin")
    if file is None:
        raise checkpoint.refusal(f"lacks the weights of {folder}")
    linear = torch.nn.Linear(config["in_features"], config["out_features"], config["bias"])
    weights = load_state_dict(str(file))
    linear.load_state_dict({name.removeprefix("linear."): value for name, value in weights.items()})
    activation = getattr(torch.nn, config["activation_function"].rpartition(".")[2])
    return [linear.to(checkpoint.device), activation()]


def _module_config(checkpoint: Checkpoint, folder: PurePosixPath) -> dict[str, Any]:
    if (config := _json(checkpoint, folder / "config.json")) is None:
        raise checkpoint.refusal(f"lacks its file {folder}/config.json")
    return config


def _json(checkpoint: Checkpoint, name: str | PurePosixPath) -> Any:
    file = _file(checkpoint, name)
    return None if file is None else json.loads(file.read_bytes())


def _file(checkpoint: Checkpoint, name: str | PurePosixPath) -> Path | None:
    """One of the model's files, downloaded if need be. None if it has no such file."""
    from huggingface_hub import errors, hf_hub_download

    if Path(checkpoint.source).is_dir():
        file = Path(checkpoint.source, name)
        return file if file.is_file() else None
    try:
        return Path(hf_hub_download(checkpoint.source, str(name)))
    except errors.EntryNotFoundError:
        return None
