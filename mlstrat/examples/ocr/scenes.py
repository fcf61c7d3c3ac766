"""Synthesized photographs of one word each, with the ground truth of every stage."""

from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mlstrat.analysis import distort

WIDTH, HEIGHT = 288, 112
LETTERS = ascii_uppercase
_WORDS = """
BAKERY BOOKS BRIDGE CAFE CINEMA CLOSED DINER EXIT FERRY FLOWERS FRESH GARAGE HARBOR HOTEL JAZZ JUICE
KIOSK MARKET METRO MUSEUM NORTH OPEN PARK PIZZA PLAZA QUAY QUIET RIVER SALE SCHOOL SLOW STOP STUDIO TAXI
TICKETS TOWER VALLEY VILLAGE WAY YARD ZOO
"""

Box = tuple[int, int, int, int]
"""Left, top, right, bottom."""


@dataclass(frozen=True)
class Scene:
    image: Image.Image
    word: str
    box: Box
    cuts: tuple[float, ...]
    """Where one letter ends and the next begins."""


@cache
def _glyph(letter: str, weight: int) -> Image.Image:
    """A large letter of the font that Pillow ships with, cropped to its ink and to the height of a capital."""
    font = ImageFont.load_default(64)
    canvas = Image.new("L", (110, 110))
    ImageDraw.Draw(canvas).text((20, 15), letter, 255, font, stroke_width=weight, stroke_fill=255)
    _, top, _, bottom = font.getbbox("H", stroke_width=weight)
    left, _, right, _ = canvas.getbbox() or (0, 0, 1, 1)
    return canvas.crop((left, 15 + top - 1, right, 15 + bottom + 1))


def _background(rng: np.random.Generator, shade: float) -> Image.Image:
    """A softly lit wall with shapes and lines on it."""
    tint = shade + rng.normal(0, 22, 3)
    image = Image.fromarray((tint + rng.normal(0, 11, (3, 5, 1))).clip(0, 255).astype(np.uint8))
    image = image.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(rng.integers(3, 9)):
        x, y = rng.uniform(-20, WIDTH), rng.uniform(-20, HEIGHT)
        corners = (x, y, x + rng.uniform(8, 90), y + rng.uniform(8, 60))
        colour = tuple(int(c) for c in (tint + rng.normal(0, 19) + rng.normal(0, 10, 3)).clip(0, 255))
        (draw.rectangle, draw.ellipse, draw.line)[rng.integers(3)](corners, fill=colour, width=2)
    return image


def make_scene(word: str, rng: np.random.Generator) -> Scene:
    height, weight, stretch = int(rng.integers(14, 31)), int(rng.integers(0, 4)), rng.uniform(0.8, 1.1)
    glyphs = []
    for letter in word:
        large = ImageOps.expand(_glyph(letter, weight), 3)
        warped = distort.warp(large, 0.3, rng)
        glyphs.append(
            warped.resize(
                (max(2, round(large.width * stretch * height / large.height)), height),
                Image.Resampling.LANCZOS,
            )
        )
    gap = round(height * rng.uniform(0, 0.14))
    width = sum(glyph.width + gap for glyph in glyphs) - gap
    left, top = int(rng.integers(6, max(7, WIDTH - width - 6))), int(rng.integers(6, HEIGHT - height - 6))
    light = rng.random() < 0.5
    shade = rng.uniform(150, 225) if light else rng.uniform(35, 105)
    image = _background(rng, shade)
    ink = (shade + (-1 if light else 1) * rng.uniform(70, 150) + rng.normal(0, 20, 3)).clip(0, 255)
    edges = [left]
    for glyph in glyphs:
        image.paste(tuple(int(c) for c in ink), (edges[-1], top), glyph)
        edges.append(edges[-1] + glyph.width + gap)
    image = distort.noise(distort.blur(image, rng.uniform(0, 0.42), rng), rng.uniform(0.04, 0.3), rng)
    return Scene(
        image, word, (left, top, left + width, top + height), tuple(edge - gap / 2 for edge in edges[1:-1])
    )


def training_scenes(count: int, rng: np.random.Generator) -> list[Scene]:
    """Random strings, so that the pipeline learns letters and none of the words that it is tested on."""
    return [make_scene("".join(rng.choice(list(LETTERS), rng.integers(3, 8))), rng) for _ in range(count)]


def unseen_scenes(count: int, rng: np.random.Generator) -> list[Scene]:
    return [make_scene(str(word), rng) for word in rng.choice(_WORDS.split(), count)]
