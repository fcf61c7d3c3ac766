"""One model's answers, laid out as many tools write them. Each layout is a function of a `Model`."""

import json

import numpy as np
import pandas as pd

from mlstrat.api.runs.reading import read_runs


class Model:
    """Every fourth answer is wrong, unless `wrong` says otherwise. `y` and `p` are class numbers."""

    def __init__(self, rows=48, names=("fern", "moss", "reed"), seed=0, wrong=lambda i: i % 4 == 1):
        rng, size = np.random.default_rng(seed), len(names)
        self.rows, self.names, self.rng = rows, np.array(names), rng
        self.y = np.resize(rng.permutation(12) % size, rows) if size < 12 else rng.integers(size, size=rows)
        self.wrong = np.array([wrong(i) for i in range(rows)])
        self.p = (self.y + self.wrong * rng.integers(1, size, rows)) % size
        self.conf = rng.uniform(0.55, 0.98, rows).round(4)
        rest = rng.dirichlet(np.ones(size - 1), rows) * (1 - self.conf[:, None])
        self.probs = np.array(
            [np.insert(row, p, c) for row, p, c in zip(rest, self.p, self.conf, strict=True)]
        )
        self.label, self.guess = self.names[self.y], self.names[self.p]
        self.order = np.argsort(-self.probs, axis=1)
        self.sorted = np.take_along_axis(self.probs, self.order, axis=1)
        self.of_truth = self.probs[np.arange(rows), self.y]
        self.files = [f"shot_{i:03}.png" for i in range(rows)]
        self.texts = [f"parcel {i} came on day {2 * i}" for i in range(rows)]

    def other(self):
        """A second model on the same examples."""
        other = Model(self.rows, self.names, seed=99, wrong=lambda i: i % 3 == 0)
        shift = (self.y - other.y) % len(self.names)
        other.y, other.p, other.label = self.y, (other.p + shift) % len(self.names), self.label
        other.guess = self.names[other.p]
        other.probs = np.array([np.roll(row, by) for row, by in zip(other.probs, shift, strict=True)])
        return other

    def by_class(self, header, values=None):
        values = self.probs if values is None else values
        return {header.format(name, n=n): values[:, n] for n, name in enumerate(self.names)}

    def by_rank(self, guess, score, start=0, top=None, names=True):
        columns = {}
        for rank in range(top or len(self.names)):
            ranked = self.order[:, rank]
            columns[guess.format(rank + start)] = self.names[ranked] if names else ranked
            columns[score.format(rank + start)] = self.sorted[:, rank]
        return {header: cells for header, cells in columns.items() if header}

    def records(self, label="label", score="score", top=None):
        return [
            [{label: str(self.names[n]), score: float(row[n])} for n in order[:top]]
            for row, order in zip(self.probs, self.order, strict=True)
        ]

    def noise(self, high=1.0):
        return self.rng.uniform(0, high, self.rows).round(3)


def printed(cells):
    return [str(cell) for cell in cells]


def upper(cells):
    return np.char.upper(cells)


ANY_CLASSES = {
    "true and a noun": lambda m: {"true_plant": m.label, "predicted_plant": m.guess, "conf": m.conf},
    "true letter": lambda m: {"True Letter": m.label, "Predicted Letter": m.guess, "Confidence": m.conf},
    "a noun and actual": lambda m: {"FlowerActual": m.label, "FlowerPredicted": m.guess, "Certainty": m.conf},
    "namesakes": lambda m: {"genus": m.y, "genus_pred": m.p, "genus_prob": m.conf, "is_wet": m.noise() > 0.5},
    "human and model": lambda m: {"human": m.label, "model": m.guess, "likelihood": m.conf},
    "named after the model": lambda m: {"label": m.label, "resnet50": m.guess, "confidence": m.conf},
    "classified as": lambda m: {"Actual": m.label, "Classified As": m.guess, "Score": m.conf},
    "caret": lambda m: {"pred": m.guess, "obs": m.label, **m.by_class("{}"), "rowIndex": range(m.rows)},
    "tidymodels": lambda m: {".pred_class": m.guess, **m.by_class(".pred_{}"), "truth": m.label},
    "pycaret": lambda m: {
        "width": m.noise(9),
        "Plant": m.label,
        "prediction_label": m.guess,
        "prediction_score": m.conf,
    },
    "old pycaret": lambda m: {"width": m.noise(9), "Plant": m.label, "Label": m.guess, "Score": m.conf},
    "h2o": lambda m: {"predict": m.p, **m.by_class("p{n}"), "response": m.y},
    "rapidminer": lambda m: {"kind": m.label, "prediction(kind)": m.guess, **m.by_class("confidence({})")},
    "orange": lambda m: {"class": m.label, "Random Forest": m.guess, **m.by_class("Random Forest ({})")},
    "spark": lambda m: {
        "label": m.y * 1.0,
        "rawPrediction": printed((m.probs * 20).tolist()),
        "probability": printed(m.probs.tolist()),
        "prediction": m.p * 1.0,
    },
    "pipeline": lambda m: {"text": m.texts, "sentiment": m.label, "label": upper(m.guess), "score": m.conf},
    "pipeline, truth last": lambda m: {
        "label": m.guess,
        "score": m.conf,
        "text": m.texts,
        "polarity": m.label,
    },
    "pipeline beside gold": lambda m: {"gold": m.label, "label": m.guess, "confidence": m.conf},
    "pipeline by number": lambda m: {"target": m.y, "label": [f"LABEL_{p}" for p in m.p], "score": m.conf},
    "pipeline, shortened": lambda m: {
        "category": [n[:3] for n in m.label],
        "label": upper(m.guess),
        "score": m.conf,
    },
    "pipeline over folders": lambda m: {
        "path": [f"{y}/{file}" for y, file in zip(m.label, m.files, strict=True)],
        "label": m.guess,
        "prob": m.conf,
    },
    "pipeline with stars": lambda m: {
        "rating": m.y + 1,
        "label": [f"{p + 1} stars" for p in m.p],
        "score": m.conf,
    },
    "a model's label": lambda m: {"label": m.label, "vit_label": m.guess, "vit_conf": m.conf},
    "classes that the scores name": lambda m: {
        "expected_day": m.texts,
        "category": m.label,
        **m.by_class("p_{}"),
    },
    "the same, with no hint": lambda m: {"plant": m.label, **m.by_class("p_{}")},
    "lookalikes beside scores": lambda m: {
        "num_labels": 3,
        "label": m.y,
        "output_path": m.texts,
        "p_value": m.noise(),
        "true_positive": m.noise() > 0.5,
        **m.by_class("p{n}"),
    },
    "numbered predictions, named scores": lambda m: {"label": m.label, "pred_id": m.p, **m.by_class("p_{}")},
    "labels in both forms": lambda m: {
        "label": m.y,
        "class_name": m.label,
        "pred": m.p,
        **m.by_class("prob_{n}"),
    },
    "true output": lambda m: {"true_output": m.label, "predicted_output": m.guess, "pmax": m.conf},
    "true count": lambda m: {"True Count": m.y, "Predicted Count": m.p, "Probabilité": m.conf},
    "a placeholder and folders": lambda m: {
        "file": [f"{y}/{file}" for y, file in zip(m.label, m.files, strict=True)],
        "label": -1,
        "pred": m.guess,
        "p": m.conf,
    },
    "first and second": lambda m: {
        "truth": m.label,
        "first": m.guess,
        "first_prob": m.conf,
        "second": m.names[m.order[:, 1]],
        "second_prob": m.sorted[:, 1],
    },
    "lists of class ids": lambda m: {
        "y": m.y,
        "class_ids": printed(m.order.tolist()),
        "scores": printed(m.sorted.tolist()),
    },
    "label that the scores give": lambda m: {"kind": m.label, "label": m.guess, **m.by_class("p_{}")},
    "timm": lambda m: {"filename": m.files, "target": m.y, **m.by_rank("index_{}", "prob_{}", names=False)},
    "timm with names": lambda m: {"target": m.label, **m.by_rank("label_{}", "prob_{}")},
    "top two": lambda m: {"gt": m.label, **m.by_rank("top{}", "top{}_prob", 1, 2)},
    "ranks from one": lambda m: {"y": m.y, **m.by_rank("class{}", "conf{}", 1, 2, names=False)},
    "ranked guesses": lambda m: {"label": m.label, **m.by_rank("pred_{}", "score_{}", 1)},
    "ranked scores alone": lambda m: {"label": m.y, "pred": m.p, **m.by_rank("", "prob_{}")},
    "a sorted vector": lambda m: {"label": m.y, "pred": m.p, "top_probs": printed(m.sorted.tolist())},
    "runner-up": lambda m: {
        "label": m.label,
        "pred": m.guess,
        "prob": m.conf,
        "second_pred": m.names[m.order[:, 1]],
        "second_prob": m.sorted[:, 1],
    },
    "ultralytics": lambda m: {
        "true": m.y,
        "top1": m.p,
        "top1conf": m.conf,
        "top5": printed(m.order.tolist()),
        "top5conf": printed(m.sorted.tolist()),
    },
    "top1conf": lambda m: {"true": m.label, "top1": m.guess, "top1conf": m.conf},
    "topk tensors": lambda m: {
        "label": m.y,
        "topk_indices": [f"tensor({row})" for row in m.order.tolist()],
        "topk_probs": [f"tensor({row})" for row in m.sorted.tolist()],
    },
    "zero-shot": lambda m: {
        "truth": m.label,
        "labels": printed(m.names[m.order].tolist()),
        "scores": printed(m.sorted.tolist()),
    },
    "lists as NumPy prints them": lambda m: {
        "truth": m.label,
        "top_classes": printed(m.names[m.order]),
        "probs": printed(m.sorted),
    },
    "printed records": lambda m: {"label": m.label, "output": printed(m.records())},
    "records as JSON": lambda m: {
        "label": m.label,
        "result": list(map(json.dumps, m.records("className", "probability", 2))),
    },
    "one record": lambda m: {"label": m.label, "prediction": printed(row[0] for row in m.records())},
    "a batch of one": lambda m: {
        "label": m.label,
        "preds": printed([row] for row in m.records("name", "confidence")),
    },
    "keras": lambda m: {
        "label": m.label,
        "decoded_predictions": printed([("n01", *guess.values()) for guess in row] for row in m.records()),
    },
    "a printed mapping": lambda m: {
        "label": m.label,
        "probs": printed(dict(zip(m.names.tolist(), row, strict=True)) for row in m.probs),
    },
    "two words before the class": lambda m: {"label": m.label, **m.by_class("pred_score_{}")},
    "the class in the middle": lambda m: {"label": m.label, **m.by_class("vit_{}_prob")},
    "percent after the class": lambda m: {"label": m.label, **m.by_class("{} (%)", m.probs * 100)},
    "shortened in headers": lambda m: {"label": [f"{name}s" for name in m.label], **m.by_class("p_{}")},
    "logits and probabilities": lambda m: {
        "label": m.label,
        **m.by_class("logit_{}", np.log(m.probs)),
        **m.by_class("p_{}"),
    },
    "a margin among the scores": lambda m: {
        "label": m.label,
        **m.by_class("p_{}"),
        "p_margin": m.noise() + 1,
    },
    "an embedding": lambda m: {
        "label": m.y,
        "pred": m.p,
        "conf": m.conf,
        **{str(n): m.noise() - 0.5 for n in range(8)},
    },
    "one-hot labels": lambda m: {**m.by_class("true_{}", np.eye(len(m.names))[m.y]), **m.by_class("pred_{}")},
    "bare one-hot labels": lambda m: {
        **m.by_class("{}", np.eye(len(m.names), dtype=int)[m.y]),
        **m.by_class("p_{}"),
    },
    "the true class's probability": lambda m: {
        "label": m.label,
        "pred": m.guess,
        "p_true": m.of_truth,
        "maxprob": m.conf,
    },
    "the same, unnamed": lambda m: {
        "label": m.label,
        "pred": m.guess,
        "prob": m.of_truth,
        "confidence": m.conf,
    },
    "the same, as target": lambda m: {
        "label": m.y,
        "pred": m.p,
        "target_score": m.of_truth,
        "pred_score": m.conf,
    },
    "a confidence twice": lambda m: {
        "label": m.label,
        "pred": m.guess,
        "conf": m.conf,
        "conf_pct": m.conf * 100,
    },
    "an annotation's number": lambda m: {
        "annotation": range(500, 500 + m.rows),
        "annotator": 2,
        "species_name": m.label,
        "pred": m.guess,
        "p": m.conf,
    },
    "the same, from 0": lambda m: {"label_id": range(m.rows), "answer": m.y, "pred": m.p, "p": m.conf},
    "a constant annotation": lambda m: {"annotation_id": 7, "verdict": m.label, "pred": m.guess, "p": m.conf},
    "a placeholder and the labels": lambda m: {
        "label": -1,
        "true_name": m.label,
        "pred": m.guess,
        "p": m.conf,
    },
    "numbers beside the labels": lambda m: {"Label": m.label, "encoded": m.y, "prediction": m.p, "p": m.conf},
    "names beside the predictions": lambda m: {
        "label": m.label,
        "pred": m.p,
        "name_of_it": m.guess,
        "p": m.conf,
    },
    "verdicts": lambda m: {
        "label": m.y,
        "pred": m.p,
        "correct": ~m.wrong,
        "pred_is_good": ~m.wrong * 1,
        "is_true": ~m.wrong,
        "p": m.conf,
    },
    "records under any header": lambda m: {"label": m.label, "distilbert": printed(m.records())},
    "torch.topk": lambda m: {"label": m.y, "indices": printed(m.order), "values": printed(m.sorted)},
    "vertex": lambda m: {"plant": m.label, **m.by_class("plant_{}_scores")},
    "ids and names beside one list of scores": lambda m: {
        "label": m.label,
        "prediction.displayNames": printed(m.names[m.order].tolist()),
        "prediction.ids": printed((m.order + 900).tolist()),
        "prediction.confidences": printed(m.sorted.tolist()),
    },
    "fastai": lambda m: {"label": m.y, "preds": [f"TensorBase({row})" for row in m.probs.tolist()]},
    "ranked scores beside an unnamed answer": lambda m: {
        "label": m.y,
        "cls": m.p,
        **m.by_rank("", "score_{}"),
    },
    "an annotation's number beside scores": lambda m: {
        "annotation": range(1, m.rows + 1),
        **m.by_class("p_{}"),
        "tag": m.label,
    },
    "glued to any word": lambda m: {"label": m.label, "pred": m.guess, "modelconf": m.conf},
    "graded essays": lambda m: {"true_score": m.y + 1, "predicted_score": m.p + 1, "confidence": m.conf},
    "half stars": lambda m: {"label": m.y / 2 + 3, "pred": m.p / 2 + 3, "confidence": m.conf},
    "classes from one": lambda m: {"label": m.y + 1, "pred": m.p + 1, "probs": printed(m.probs.tolist())},
}
TWO_CLASSES = {
    "one class's score": lambda m: {
        "true_label": m.label,
        f"pred_score_{m.names[1][:-1]}": m.probs[:, 1],
        "pred_label": m.guess,
    },
    "the same, alone": lambda m: {"true_label": m.label, f"pred_score_{m.names[0]}": m.probs[:, 0]},
    "an unnamed score": lambda m: {"label": m.y, "pred": m.p, "blur": m.noise(), "toxicity": m.probs[:, 1]},
    "anomaly": lambda m: {"label": m.y, "blur_score": m.noise() / 3, "anomaly_score": m.probs[:, 1]},
    "probability and confidence": lambda m: {
        "label": m.y,
        "pred": m.p,
        "prob": m.probs[:, 1],
        "confidence": m.conf,
    },
    "probability and logit": lambda m: {
        "label": m.y,
        "logit": np.log(m.probs[:, 1] / m.probs[:, 0]),
        "prob": m.probs[:, 1],
    },
    "a flag beside a probability": lambda m: {
        "is_night": m.noise() > 0.5,
        "label": m.y,
        "score": m.probs[:, 1],
    },
    "a label cut from the score": lambda m: {"target": m.y, "label": m.p, "score": m.probs[:, 1]},
    "the same, beside an unnamed truth": lambda m: {"default": m.y, "Label": m.p, "Score": m.probs[:, 1]},
    "rank one, not class one": lambda m: {"label": m.y, "pred": m.p, "top_1_prob": m.conf},
    "a fractional prediction": lambda m: {"is_fraud": m.y, "fraud_pred": m.probs[:, 1]},
}


def as_csv(columns):
    return pd.DataFrame(columns).to_csv(index=False)


def read_run(source, options=None):
    (file,) = read_runs(source, options)
    return file
