"""Features that need no model: simple measures of a picture, and columns made comparable."""

import numpy as np
from PIL import Image

from mlstrat.arrays import Floats

MEASURED_SIDE = 192
MEASURES = 10


def picture_measures(image: Image.Image, file_bytes: int) -> Floats:
    """Sharpness at two scales, brightness, contrast, colour, shape and size."""
    pixels = np.asarray(image, np.float32) / 255
    grey = np.pad(pixels.mean(axis=2), 2, "edge")
    fine, coarse = (np.log(np.abs(np.diff(grey[::step, ::step], 2, axis=1)).mean() + 1e-4) for step in (1, 2))
    colour = pixels.mean(axis=(0, 1)) - pixels.mean()
    shape = np.log([image.width / image.height, max(image.size), file_bytes + 1])
    return np.array(
        [fine, fine - coarse, grey.mean(), grey.std(), np.ptp(pixels, axis=2).mean(), *colour[:2], *shape],
        np.float32,
    )


def standardized(columns: Floats) -> Floats:
    """Mean 0 and deviation 1, with what is unknown at the mean and outliers reined in."""
    known = np.isfinite(columns)
    count = np.maximum(known.sum(axis=0), 1)
    centred = np.where(known, columns - np.where(known, columns, 0).sum(axis=0) / count, 0)
    spread = np.sqrt((centred**2).sum(axis=0) / count)
    return (centred / np.where(spread > 1e-6, spread, np.inf)).clip(-4, 4).astype(np.float32)
