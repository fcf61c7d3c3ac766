"""Distortions that turn clean pictures into ones like those that a model fails on."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

Distortion = Callable[[Image.Image, float, np.random.Generator], Image.Image]
"""Takes a strength from 0 (no change) to 1. Sizes are relative to the picture's shorter side."""


def blur(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    return image.filter(ImageFilter.GaussianBlur(strength * min(image.size) / 40))


def noise(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    pixels = np.asarray(image, np.float32)
    return Image.fromarray(
        (pixels + 50 * strength * rng.standard_normal(pixels.shape, np.float32)).clip(0, 255).astype(np.uint8)
    )


def low_resolution(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    shrink = 1 + strength * max(2, min(image.size) / 24)
    small = image.resize(
        (max(1, round(image.width / shrink)), max(1, round(image.height / shrink))), Image.Resampling.BOX
    )
    return small.resize(image.size, Image.Resampling.BILINEAR)


def darkness(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    return ImageEnhance.Brightness(image).enhance(1 - 0.85 * strength)


def warp(image: Image.Image, strength: float, rng: np.random.Generator) -> Image.Image:
    """Each corner moves inward by its own amount, so that no empty border appears."""
    corners = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])
    moved = np.abs(corners - rng.uniform(0, 0.25 * strength, (4, 2))) * image.size
    return image.transform(
        image.size, Image.Transform.QUAD, moved.ravel().tolist(), Image.Resampling.BILINEAR
    )


DISTORTIONS: dict[str, Distortion] = {
    "warp": warp,
    "blur": blur,
    "low-resolution": low_resolution,
    "darkness": darkness,
    "noise": noise,
}
