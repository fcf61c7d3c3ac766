"""The three stages as a pipeline for ceiling analysis: the model for writing your own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mlstrat.analysis.pipeline import Stage, substitute
from mlstrat.examples.ocr.characters import CharacterReader, Segmenter
from mlstrat.examples.ocr.detection import Detector
from mlstrat.examples.ocr.scenes import Box, Scene, training_scenes, unseen_scenes
from mlstrat.progress import track

_ZOOM = 2
_MARK = (255, 196, 0)


@dataclass(frozen=True)
class PhotoOcr:
    detector: Detector
    segmenter: Segmenter
    reader: CharacterReader

    def detect(self, scene: Scene) -> tuple[Image.Image, list[Box]]:
        return scene.image, self.detector.boxes(scene.image)

    def segment(
        self, found: tuple[Image.Image, list[Box]]
    ) -> tuple[Image.Image, list[tuple[Box, tuple[float, ...]]]]:
        image, boxes = found
        return image, [(box, self.segmenter.cuts(image, box)) for box in boxes]

    def classify(self, cut: tuple[Image.Image, list[tuple[Box, tuple[float, ...]]]]) -> str:
        image, lines = cut
        return " ".join(self.reader.read(image, box, cuts) for box, cuts in lines)

    def stages(self) -> list[Stage]:
        """Each stage's truth has the same form as its output."""
        return [
            Stage("text detection", self.detect, lambda scene: (scene.image, [scene.box])),
            Stage(
                "character segmentation", self.segment, lambda scene: (scene.image, [(scene.box, scene.cuts)])
            ),
            Stage("character classification", self.classify, lambda scene: scene.word),
        ]

    def illustrate(self, scene: Scene) -> Image.Image:
        """One scene passing through: heat map, boxes, cuts and text, side by side."""
        cut = self.segment(self.detect(scene))
        size = scene.image.width * _ZOOM, scene.image.height * _ZOOM
        heat = ImageOps.colorize(
            Image.fromarray((self.detector.heat(scene.image) * 255).astype(np.uint8)),
            "#141631",
            _MARK,
            mid="#8b2f8f",
        )
        panels = [
            Image.blend(scene.image, heat, 0.75).resize(size),
            *(scene.image.resize(size) for _ in range(2)),
        ]
        for box, cuts in cut[1]:
            left, top, right, bottom = (edge * _ZOOM for edge in box)
            for panel in panels[1:]:
                ImageDraw.Draw(panel).rectangle((left, top, right, bottom), outline=_MARK, width=3)
            for x in cuts:
                ImageDraw.Draw(panels[2]).line((x * _ZOOM, top - 8, x * _ZOOM, bottom + 8), _MARK, 3)
        panels.append(Image.new("RGB", size, "#141631"))
        ImageDraw.Draw(panels[3]).text(
            (size[0] / 2, size[1] / 2), self.classify(cut), "white", ImageFont.load_default(72), "mm"
        )
        sheet = Image.new("RGB", (size[0] * 4, size[1]))
        for position, panel in enumerate(panels):
            sheet.paste(panel, (position * size[0], 0))
        return sheet


def train(seed: int = 0, scenes: int = 700) -> PhotoOcr:
    rng = np.random.default_rng([seed, 0])
    examples = training_scenes(scenes, rng)
    stages: list[Any] = [Detector, Segmenter, CharacterReader]
    return PhotoOcr(*(stage(examples, rng) for stage in track(stages, "Training")))


def evaluate(ocr: PhotoOcr, seed: int = 0, scenes: int = 400) -> tuple[pd.DataFrame, Image.Image]:
    """Per-example results on scenes and words that it has not seen, and a picture of one that it reads."""
    examples = unseen_scenes(scenes, np.random.default_rng([seed, 1]))
    results = substitute(
        ocr.stages(), examples, ids=[f"scene {n}: {scene.word}" for n, scene in enumerate(examples)]
    )
    read = [scene for scene, right in zip(examples, results.iloc[:, 1], strict=True) if right] or examples
    return results, ocr.illustrate(max(read[:20], key=lambda scene: scene.box[2] - scene.box[0]))
