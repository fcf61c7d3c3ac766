"""One example as a picture: its scene, its animal and the camera's defects."""

from dataclasses import replace
from io import BytesIO
from random import Random

import numpy as np
from PIL import Image, ImageFilter

from mlstrat.examples.drawings.bodies import POSES, Body
from mlstrat.examples.drawings.breeds import BREEDS, GREAT_CATS
from mlstrat.examples.drawings.dataset import Example
from mlstrat.examples.drawings.heads import draw_head
from mlstrat.examples.drawings.pen import Pen, mix, shade
from mlstrat.examples.drawings.scenes import HEIGHT, SCENES, WIDTH

# Pillow does not antialias polygons.
_SUPERSAMPLING = 3
_MOONLIGHT = "#5a56a8"
_QUALITY = 57


def draw(example: Example) -> Image.Image:
    rng = Random(example.seed)
    canvas = Image.new("RGB", (WIDTH * _SUPERSAMPLING, HEIGHT * _SUPERSAMPLING))
    pen = Pen(canvas, np.diag([_SUPERSAMPLING, _SUPERSAMPLING, 1.0]))
    SCENES[example.scene](pen.at(WIDTH, 0, flip=True) if rng.random() < 0.5 else pen, rng)
    _draw_animal(pen, example, rng)
    picture = canvas.reduce(_SUPERSAMPLING)
    if example.blurry:
        picture = picture.filter(ImageFilter.GaussianBlur(rng.uniform(3.8, 6.5)))
    return picture


def encode(picture: Image.Image) -> bytes:
    buffer = BytesIO()
    picture.save(buffer, "WEBP", quality=_QUALITY, method=6)
    return buffer.getvalue()


def _draw_animal(pen: Pen, example: Example, rng: Random) -> None:
    species = example.species
    breed = rng.choice(list(BREEDS[species].values()))
    if example.scene == "night":
        coat, belly = mix(breed.coat, _MOONLIGHT, 0.1), mix(breed.belly, _MOONLIGHT, 0.12)
        breed = replace(breed, coat=shade(coat, 0.06), belly=belly)
    name = rng.choices(["close-up", "sit", "lie", "stand", "box"], [24, 30, 20, 17, 9])[0]
    if name == "box" and species in GREAT_CATS:
        name = "sit"
    pose = POSES[name]
    room_for_mane = 0.92 if species == "lion" else 1
    if name == "close-up":
        scale = rng.uniform(94, 112) * room_for_mane
        ground = rng.uniform(165, 185) - pose.head_y * scale
    else:
        scale = rng.uniform(66, 78) * room_for_mane
        ground = rng.uniform(320, 332)
    pen = pen.at(WIDTH / 2 + rng.uniform(-20, 20), ground, scale, flip=rng.random() < 0.5)
    pen = pen.at(-pose.middle_x * 1.1, 0)
    pose.draw(pen, Body(species, breed, rng), pose.head_y)
    draw_head(pen.at(0, pose.head_y, turn=rng.triangular(-16, 16)), species, breed, rng)
