"""`embed` on texts: what the model is given, how its tokens are pooled, and what is computed again."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlstrat import Filter, MlstratError
from mlstrat.media.chats import Turn, as_cell
from mlstrat.media.sentences import TextEmbedder
from tests.helpers import animals, with_pictures
from tests.sentence_models import WIDTH, add_modules, save_bert
from tests.test_embedding import checkpoint, in_use  # noqa: F401

TEXTS = ["a cat", "the longest text of them all", "b", "two dogs"]


@pytest.fixture
def model(unavailable, tmp_path):
    try:
        return save_bert(tmp_path / "bert")
    except ImportError:
        unavailable("the vision extra is not installed")


@pytest.fixture
def worded(empty):
    empty.import_run(animals(40).assign(text=[f"text {'x' * n}" for n in range(40)]), "first")
    return empty


def embed(model, texts=TEXTS):
    positions, vectors = map(np.concatenate, zip(*TextEmbedder(model).batches(texts), strict=True))
    return vectors[np.argsort(positions)]


def tokens_of(model):
    """Of each text by itself, so with no padding."""
    import transformers

    network = transformers.AutoModel.from_pretrained(model)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    outputs = [network(**tokenizer(text, return_tensors="pt")) for text in TEXTS]
    return [output.last_hidden_state[0].detach().numpy() for output in outputs]


@pytest.mark.parametrize(
    "config, pool",
    [
        (None, lambda t: t.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda t: t[0]),
        (
            {"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True},
            lambda t: [*t.max(0), *t.mean(0)],
        ),
        ({"pooling_mode": "lasttoken"}, lambda t: t[-1]),
        ({"pooling_mode": "weightedmean"}, lambda t: np.average(t, 0, np.arange(len(t)) + 1)),
        ({"pooling_mode": ["mean_sqrt_len_tokens"]}, lambda t: t.sum(0) / len(t) ** 0.5),
    ],
)
def test_tokens_are_pooled_as_the_model_asks(model, config, pool):
    if config:
        add_modules(model, Pooling=config)
    assert embed(model) == pytest.approx(np.array([pool(tokens) for tokens in tokens_of(model)]), abs=1e-4)


def test_a_dense_layer_and_scaling_follow_the_pooling(model):
    from safetensors.numpy import save_file

    pooled, weight = embed(model), np.random.default_rng(0).normal(size=(3, WIDTH)).astype(np.float32)
    dense = {"in_features": WIDTH, "out_features": 3, "bias": False, "activation_function": "torch.nn.Tanh"}
    add_modules(model, Pooling={"pooling_mode": "mean"}, Dense=dense, Normalize={})
    with pytest.raises(MlstratError, match="lacks the weights of 2_Dense"):
        TextEmbedder(model)
    save_file({"linear.weight": weight}, f"{model}/2_Dense/model.safetensors")
    expected = np.tanh(pooled @ weight.T)
    assert embed(model) == pytest.approx(expected / np.linalg.norm(expected, axis=1)[:, None], abs=1e-4)


def test_a_long_text_is_cut_where_the_model_says(model):
    assert np.isfinite(embed(model, ["word " * 5000])).all()
    add_modules(model)
    Path(model, "sentence_bert_config.json").write_text('{"max_seq_length": 5}')
    cut, whole = embed(model, ["abc and more", "abc"])
    assert cut == pytest.approx(whole, abs=1e-5)


def test_a_model_that_cannot_be_used_says_why(model, tmp_path):
    for modules, cause in [
        ({"LSTM": {}}, 'module "LSTM"'),
        ({"Pooling": {"pooling_mode": "odd"}}, 'pooling "odd"'),
    ]:
        add_modules(model, **modules)
        with pytest.raises(MlstratError, match=cause):
            TextEmbedder(model)
    with pytest.raises(MlstratError, match="no such folder"):
        TextEmbedder(str(tmp_path / "nowhere"))
    Path(model, "modules.json").write_text("cut short")
    with pytest.raises(MlstratError, match="could not be loaded"):
        TextEmbedder(model)
    with pytest.raises(MlstratError, match=r"lacks weights.*query"):
        TextEmbedder(save_bert(tmp_path / "lacking", without="query"))
    for file in Path(bare := save_bert(tmp_path / "bare")).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(MlstratError, match="tokenizer"):
        TextEmbedder(bare)


def test_a_picture_model_is_refused_for_texts(checkpoint, worded, cli):  # noqa: F811
    said = cli("embed", "--model", checkpoint()[0], code=2)
    assert "is for pictures, but there are texts" in said and "--model sentence-transformers/" in said


def test_pictures_come_before_texts_and_refuse_a_text_model(model, empty, tmp_path, cli):
    empty.import_run(with_pictures(animals(6).assign(text=list("abcdef")), tmp_path))
    assert "is for texts, but there are pictures" in cli("embed", "--model", model, code=2)


def test_a_project_with_no_inputs_has_nothing_to_embed(project, cli):
    assert "no pictures or texts" in cli("embed", code=2)


def test_the_input_is_embedded_in_words_and_without_the_reference(model, empty):
    questions = ["why", as_cell([Turn("user", "hi"), Turn("assistant", "hello"), Turn("user", "why")]), ""]
    table = {
        "id": ["a", "b", "c"],
        "question": questions,
        "reference": ["r", "s", "t"],
        "output": list("xyz"),
    }
    empty.import_run(pd.DataFrame(table).assign(correct=[True, False, False]), task="graded")
    assert empty.embed(model).headline == f"Embedded 2 texts with {model}."
    assert in_use(empty)[:2] == pytest.approx(
        embed(model, ["why", "user: hi\nassistant: hello\nuser: why"]), abs=1e-4
    )


def test_embedding_resumes_and_follows_a_replaced_text(model, worded, monkeypatch):
    forward = TextEmbedder.forward
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(
            TextEmbedder, "forward", lambda self, texts: 1 / 0 if len(texts) == 8 else forward(self, texts)
        )
        worded.embed(model)
    resumed = worded.embed(model)
    assert (resumed.already_there, resumed.computed) == (32, 8)
    texts = ["another", *(f"text {'x' * n}" for n in range(1, 40))]
    worded.import_run(animals(40).assign(text=texts), "second", replace=True)
    again = worded.embed(model)
    assert (again.already_there, again.computed, again.started_over) == (39, 1, False)
    assert in_use(worded) == pytest.approx(embed(model, texts), abs=1e-4)


def test_a_text_that_is_replaced_while_it_is_embedded_is_embedded_again(model, worded, monkeypatch):
    batches, texts = TextEmbedder.batches, ["another", *(f"text {'x' * n}" for n in range(1, 40))]

    def with_an_import(self, asked):
        if asked:
            worded.import_run(animals(40).assign(text=texts), "second", replace=True)
        return batches(self, asked)

    with monkeypatch.context() as patch:
        patch.setattr(TextEmbedder, "batches", with_an_import)
        worded.embed(model)
    again = worded.embed(model)
    assert (again.computed, again.changed) == (1, 1) and "1 had changed." in again.headline


def test_new_weights_under_an_old_name_start_over(model, worded):
    worded.embed(model)
    again = worded.embed(save_bert(model, seed=1))
    assert (again.computed, again.started_over) == (40, True)


@pytest.mark.usefixtures("model")
def test_the_default_model_finds_texts_of_like_meaning(empty, cli):
    texts = [
        "Where is my parcel?",
        "I want my money back.",
        "The delivery has not come.",
        "Please refund me.",
    ]
    empty.import_run(animals(4, wrong=lambda _: True).assign(text=texts, split="dev"))
    assert cli("embed", "--json")["computed"] == 4
    assert [empty.browse.ids(Filter(like=id))[1] for id in ("e0000", "e0001")] == ["e0002", "e0003"]
