"""Numbers computed from a picture's pixels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from sklearn.cluster import MiniBatchKMeans

Pixels = NDArray[np.uint8]
Floats = NDArray[np.floating]

_PATCH = 7


def thumbnail(picture: Image.Image) -> Pixels:
    """The central part of the picture at a third of its resolution: all that the classifiers see."""
    return np.asarray(picture.crop((48, 0, 432, 336)).reduce(3))


def _patches(pixels: Pixels) -> Floats:
    windows = sliding_window_view(pixels, (_PATCH, _PATCH, 3))[::2, ::2, 0]
    patches = windows.reshape(*windows.shape[:2], -1).astype(np.float32)
    patches -= patches.mean(axis=-1, keepdims=True)
    # The constant keeps flat regions from being amplified into noise.
    patches /= np.sqrt(np.square(patches).mean(axis=-1, keepdims=True) + 300)
    return patches


@dataclass(frozen=True)
class PatchBank:
    """One convolutional layer, whose filters are the typical patches of the training pictures."""

    filters: Floats

    @classmethod
    def learn(cls, pictures: Sequence[Pixels], count: int, *, seed: int) -> "PatchBank":
        rng = np.random.default_rng(seed)
        sample = np.vstack([rng.choice(_patches(p).reshape(-1, _PATCH**2 * 3), 120) for p in pictures[:400]])
        variances, axes = np.linalg.eigh(np.cov(sample, rowvar=False))
        whitening = (axes / np.sqrt(variances + 0.1)) @ axes.T
        clusters = MiniBatchKMeans(count, n_init=1, random_state=seed).fit(sample @ whitening)
        centres = clusters.cluster_centers_ / np.linalg.norm(clusters.cluster_centers_, axis=1, keepdims=True)
        return cls((whitening @ centres.T).astype(np.float32))

    def describe(self, pixels: Pixels) -> Floats:
        """Each filter's strongest and typical response, in the upper and the lower part of the picture."""
        patches = _patches(pixels)
        responses = np.maximum(patches.reshape(-1, patches.shape[-1]) @ self.filters, 0)
        bands = np.array_split(responses, 2)
        return np.concatenate([*(b.max(axis=0) for b in bands), *(np.sqrt(b.mean(axis=0)) for b in bands)])


def sharpness(pixels: Pixels) -> float:
    """Fine detail relative to coarse detail, so that a dark picture does not pass for a blurred one."""
    grey = pixels.mean(axis=-1)
    fine, coarse = ndimage.laplace(grey), ndimage.gaussian_laplace(grey, 2)
    return float(np.log((fine.std() + 1e-3) / (coarse.std() + 1e-3)))
