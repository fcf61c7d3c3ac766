"""Tiny sentence models with random weights, saved as sentence-transformers saves them."""

import json
import string
from pathlib import Path

WIDTH = 16


def save_bert(folder, *, seed=0, without="no such weight"):
    """A network that reads letter by letter, with no word on how to pool."""
    import torch
    import transformers

    torch.manual_seed(seed)
    signs = string.ascii_lowercase + string.digits
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *signs, *(f"##{sign}" for sign in signs), ":"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=WIDTH,
        intermediate_size=WIDTH,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=64,
        initializer_range=0.5,
    )
    network = transformers.BertModel(config)
    kept = {name: weights for name, weights in network.state_dict().items() if without not in name}
    network.save_pretrained(folder, state_dict=kept)
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


def add_modules(folder, **configs):
    """Each keyword is a kind of module, with its configuration."""
    modules = [{"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"}]
    for n, (kind, config) in enumerate(configs.items(), start=1):
        path = f"{n}_{kind}"
        modules.append(
            {"idx": n, "name": str(n), "path": path, "type": f"sentence_transformers.models.{kind}"}
        )
        Path(folder, path).mkdir(exist_ok=True)
        Path(folder, path, "config.json").write_text(json.dumps(config))
    Path(folder, "modules.json").write_text(json.dumps(modules))
