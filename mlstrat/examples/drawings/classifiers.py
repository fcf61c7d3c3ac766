"""The two cat classifiers, and the embeddings behind "more like this"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from mlstrat.examples.drawings.features import Floats, PatchBank, Pixels, sharpness

EMBEDDING_COLUMNS = 32


@dataclass(frozen=True)
class Recipe:
    filters: int
    penalty: float


RECIPES = {"small": Recipe(filters=12, penalty=30), "large": Recipe(filters=80, penalty=100)}


@dataclass(frozen=True)
class PatchClassifier:
    """Logistic regression on the responses of a bank of patch filters."""

    bank: PatchBank
    regression: Pipeline

    def p_cat(self, pictures: Sequence[Pixels]) -> Floats:
        """Probabilities to four decimals, never rounded to certainty."""
        exact = self.regression.predict_proba([self.bank.describe(p) for p in pictures])[:, 1]
        return np.asarray(exact, dtype=np.float64).round(4).clip(0.0001, 0.9999)


def train(
    recipe: Recipe, pictures: Sequence[Pixels], is_cat: Sequence[bool], *, seed: int
) -> PatchClassifier:
    bank = PatchBank.learn(pictures, recipe.filters, seed=seed)
    regression = make_pipeline(StandardScaler(), LogisticRegression(C=1 / recipe.penalty, max_iter=500))
    return PatchClassifier(bank, regression.fit([bank.describe(p) for p in pictures], is_cat))


def embed(bank: PatchBank, pictures: Sequence[Pixels]) -> Floats:
    """The main components of each picture's look, then its sharpness."""
    responses = scale(np.array([bank.describe(p) for p in pictures], dtype=np.float64))
    components = PCA(EMBEDDING_COLUMNS - 1, svd_solver="full").fit_transform(responses)
    # Half whitened: otherwise the first few components, mostly the background, decide every distance.
    look = components / np.sqrt(components.std(axis=0))
    look /= np.sqrt(look.var(axis=0).sum())
    return np.column_stack([look, 0.3 * scale([sharpness(p) for p in pictures])]).astype(np.float16)
