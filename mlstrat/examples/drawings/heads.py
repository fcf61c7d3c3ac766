"""Faces, seen from the front. A head is centred on the origin and about two units wide."""

from random import Random

from mlstrat.examples.drawings.breeds import INK, PINK, WHITE, Breed, Species
from mlstrat.examples.drawings.pen import Pen, Point, curve, ellipse, mirrored, mix, shade

TONGUE = "#ee7585"
MOUTH = "#5e2a38"
_LOWER_LID = [(0.68, 0.7), (0, 0.95), (-0.68, 0.7)]


def draw_head(pen: Pen, species: Species, breed: Breed, rng: Random) -> None:
    # Sliding the features sideways makes the head look turned.
    gaze = rng.uniform(-0.09, 0.09)
    if species == "cat":
        _cat(pen, breed, gaze, rng)
    elif species == "dog":
        _dog(pen, breed, gaze, rng)
    else:
        _great_cat(pen, species, breed, gaze, rng)


def rosette(pen: Pen, breed: Breed) -> None:
    """A leopard's broken ring, of radius one."""
    pen.dot(0, 0, 0.8, mix(breed.coat, "#b5651d", 0.55))
    pen.line([(-0.75, 0.3), (-0.6, -0.55), (0.2, -0.8)], 0.52, breed.marking)
    pen.line([(0.8, -0.15), (0.6, 0.55), (-0.05, 0.8)], 0.52, breed.marking)


def _cat(pen: Pen, breed: Breed, gaze: float, rng: Random) -> None:
    pointed = breed.pattern == "points"
    ears = [breed.marking, "#4a4352"] if breed.pattern == "patches" else [breed.coat] * 2
    ear_size = rng.uniform(0.88, 1.12)
    for side, colour in zip(pen.sides(), ears, strict=True):
        ear = side.at(0.58, -0.52, ear_size, turn=rng.uniform(17, 30))
        outline = [(-0.42, 0.15), (-0.24, -0.42), (0, -0.76), (0.24, -0.42), (0.38, 0.25)]
        ear.blob(outline, breed.marking if pointed else colour)
        ear.at(0.01, -0.06, 0.62).blob(outline, mix(PINK, breed.coat, 0.15))
    wide = rng.uniform(0.97, 1.08)
    cheek: list[Point] = [(wide, 0.24), (0.74, 0.64)]
    if breed.fluffy:
        cheek = [(1.18, 0.14), (1.03, 0.24), (1.13, 0.45), (0.92, 0.5), (0.88, 0.7), (0.55, 0.74)]
    skull = mirrored([(0, -0.8), (0.56, -0.69), (0.92, -0.26), *cheek, (0, 0.82)])
    with pen.inside(skull, breed.coat) as fur:
        _cat_markings(fur.at(gaze, 0), breed)
    face = pen.at(gaze, 0)
    iris = "#8ccdf0" if pointed else rng.choice(["#b5d46a", "#f5cd55", "#86cfa4", "#f2b84b"])
    _eyes(face, breed, rng, apart=0.43, y=0.0, size=0.205, iris=iris, pupil=rng.uniform(0.3, 0.62))
    if rng.random() < 0.22:
        with face.inside(ellipse(0, 0.53, 0.11, 0.13), MOUTH) as mouth:
            mouth.dot(0, 0.65, 0.11, TONGUE)
    whisker = "#fff8eedd" if _is_dark(breed.coat) else shade(breed.coat, 0.6)
    lips = "#17131c" if _is_dark(breed.belly) or pointed else MOUTH
    for side in face.sides():
        side.line([(0, 0.32), (0.03, 0.43), (0.13, 0.48), (0.23, 0.42)], 0.035, lips)
        for fan in (-1, 0, 1):
            whisker_line = [(0.5, 0.38 + fan * 0.06), (0.9, 0.34 + fan * 0.13), (1.32, 0.38 + fan * 0.22)]
            side.line(whisker_line, (0.028, 0.014), whisker)
    face.fill(mirrored([(0, 0.2), (0.11, 0.23), (0, 0.35)]), INK if pointed else "#e87f8a")


def _cat_markings(fur: Pen, breed: Breed) -> None:
    if breed.pattern == "points":
        fur.oval(0, 0.2, 0.78, 0.62, mix(breed.coat, breed.marking, 0.35))
        fur.oval(0, 0.23, 0.58, 0.47, mix(breed.coat, breed.marking, 0.8))
        return
    if breed.pattern == "patches":
        fur.oval(0.7, -0.4, 0.64, 0.68, breed.marking)
        fur.oval(-0.78, -0.62, 0.56, 0.46, "#4a4352")
    if breed.pattern == "stripes":
        fur.line([(0, -0.85), (0, -0.36)], (0.16, 0.06), breed.marking)
        for side in fur.sides():
            side.line([(0.27, -0.85), (0.21, -0.45)], (0.14, 0.05), breed.marking)
            side.line([(1.2, -0.08), (0.77, 0.04)], (0.16, 0.05), breed.marking)
            side.line([(1.2, 0.24), (0.8, 0.23)], (0.15, 0.05), breed.marking)
    if breed.face == "blaze":
        fur.fill(mirrored([(0, -0.42), (0.2, 0.1), (0.66, 0.36), (0.7, 0.8), (0, 1)]), breed.belly)
    else:
        fur.fill(mirrored([(0, 0.2), (0.3, 0.25), (0.41, 0.48), (0.24, 0.7), (0, 0.74)]), breed.belly)


def _dog(pen: Pen, breed: Breed, gaze: float, rng: Random) -> None:
    if breed.ears == "pointed":
        for side in pen.sides():
            ear = side.at(0.5, -0.6, rng.uniform(0.98, 1.08), turn=rng.uniform(14, 26))
            outline = [(-0.33, 0.1), (-0.25, -0.45), (0, -0.8), (0.27, -0.45), (0.33, 0.2)]
            ear.blob(outline, breed.coat)
            ear.at(0, -0.08, 0.6).blob(outline, mix(breed.belly, PINK, 0.4))
    wide = 0.95 if breed.face == "flat" or breed.ears == "pointed" else 0.85
    skull = mirrored([(0, -0.9), (0.56, -0.76), (0.82, -0.25), (wide, 0.3), (0.56, 0.76), (0, 0.9)])
    with pen.inside(skull, breed.coat) as fur:
        _dog_markings(fur.at(gaze, 0), breed, rng)
    iris = "#8ccdf0" if breed.face == "mask" else "#8a5636"
    _eyes(pen.at(gaze, 0), breed, rng, apart=0.37, y=-0.16, size=0.135, iris=iris, pupil=0.76)
    _snout(pen.at(gaze * 1.6, -0.06 if breed.face == "flat" else 0.03), breed, rng)
    for side in pen.sides():
        ear = side.at(0.58, -0.72, turn=rng.uniform(-14, 4))
        if breed.ears == "floppy":
            drop = rng.uniform(1.1, 1.3)
            flap = [(-0.1, -0.06), (0.25, -0.04), (0.54, 0.45), (0.56, drop - 0.15), (0.28, drop)]
            ear.blob([*flap, (0.08, 0.7)], breed.marking)
        elif breed.ears == "folded":
            ear.blob([(-0.16, -0.1), (0.22, -0.2), (0.6, 0.08), (0.42, 0.62), (0.1, 0.3)], breed.marking)


def _dog_markings(fur: Pen, breed: Breed, rng: Random) -> None:
    if breed.pattern == "spots":
        for x, y in [(0.2, -0.65), (-0.3, -0.55), (0.62, 0.25), (-0.6, 0.2), (-0.05, -0.42)]:
            fur.dot(x + rng.uniform(-0.06, 0.06), y, rng.uniform(0.04, 0.1), breed.marking)
    if breed.pattern == "patches":
        fur.oval(0.52, -0.3, 0.42, 0.5, mix(breed.marking, breed.coat, 0.2))
    if breed.face == "blaze":
        blaze = [(0, -1), (0.12, -0.9), (0.11, -0.3), (0.3, 0.15), (0.62, 0.5), (0.5, 0.9), (0, 1)]
        fur.fill(mirrored(blaze), breed.belly)
    for side in fur.sides():
        if breed.face == "mask":
            side.oval(0.37, -0.14, 0.28, 0.38, breed.belly)
            side.oval(0.42, 0.48, 0.62, 0.5, breed.belly)
        elif breed.face == "tan":
            side.oval(0.42, 0.56, 0.56, 0.42, breed.belly)
            side.oval(0.32, -0.45, 0.11, 0.07, breed.belly)
        elif breed.face == "flat":
            side.oval(0.38, -0.14, 0.24, 0.25, mix(breed.coat, breed.marking, 0.55))
            side.line([(0, -0.52), (0.14, -0.57), (0.28, -0.53)], 0.04, shade(breed.coat, 0.25))
        else:
            side.line([(0.26, -0.43), (0.37, -0.46), (0.47, -0.41)], 0.05, shade(breed.coat, 0.25))


def _snout(pen: Pen, breed: Breed, rng: Random) -> None:
    colour = mix(breed.marking, breed.coat, 0.2) if breed.face == "flat" else breed.belly
    muzzle = mirrored([(0, -0.06), (0.24, 0.04), (0.46, 0.38), (0.42, 0.64), (0.2, 0.72), (0, 0.64)])
    pen.oval(0, 0.66, 0.38, 0.28, shade(colour, 0.1))
    panting = rng.random() < 0.7
    if panting:
        pen.oval(0, 0.64, 0.29, 0.23, MOUTH)
        length = rng.uniform(0.84, 0.98)
        pen.line([(0, 0.7), (0, length)], 0.3, TONGUE)
        pen.line([(0, 0.7), (0, length)], 0.025, shade(TONGUE, 0.25))
    pen.fill(muzzle, colour)
    for side in pen.sides():
        side.line([(0, 0.36), (0.02, 0.58), (0.2, 0.69), (0.39, 0.6)], 0.04, INK)
    pen.fill(mirrored([(0, 0.13), (0.19, 0.17), (0.2, 0.31), (0, 0.44)]), INK)
    pen.oval(-0.05, 0.2, 0.075, 0.03, "#ffffff66")


def _great_cat(pen: Pen, species: Species, breed: Breed, gaze: float, rng: Random) -> None:
    if species == "lion":
        locks = rng.choice([11, 13, 15])
        _mane(pen.at(0, 0.08, 1.56), locks, breed.marking)
        _mane(pen.at(0, 0.08, 1.27, turn=180 / locks), locks, mix(breed.marking, breed.coat, 0.28))
    for side in pen.sides():
        side.dot(0.68, -0.7, 0.29, breed.coat if species == "lion" else breed.marking)
        side.dot(0.67, -0.68, 0.24, breed.coat)
        side.dot(0.67, -0.67, 0.16, shade(breed.coat, 0.35) if species == "lion" else breed.belly)
        if breed.fluffy:
            ruff = [(0.8, -0.25), (1.18, 0.2), (1.04, 0.26), (1.14, 0.55), (0.93, 0.55), (0.88, 0.83)]
            side.blob([*ruff, (0.3, 0.8)], breed.belly)
    wide = 0.98 if species == "tiger" else 0.9
    skull = mirrored([(0, -0.86), (0.58, -0.72), (wide - 0.04, -0.2), (wide, 0.28), (0.56, 0.76), (0, 0.92)])
    with pen.inside(skull, breed.coat) as fur:
        _great_cat_markings(fur.at(gaze, 0), breed)
    face = pen.at(gaze, 0)
    _eyes(face, breed, rng, apart=0.4, y=-0.13, size=0.135, iris="#f7cf58", pupil=0.55, stern=True)
    face = pen.at(gaze * 1.4, 0)
    bridge = mirrored([(0, -0.2), (0.13, -0.13), (0.23, 0.3), (0, 0.36)])
    face.fill(bridge, mix(breed.coat, "#b5651d", 0.3))
    roaring = rng.random() < 0.3
    face.oval(0, 0.78 if roaring else 0.7, 0.3, 0.27 if roaring else 0.22, shade(breed.belly, 0.07))
    if roaring:
        with face.inside(ellipse(0, 0.72, 0.24, 0.25), MOUTH) as mouth:
            mouth.oval(0, 0.96, 0.16, 0.13, TONGUE)
            for side in mouth.sides():
                side.fill([(0.09, 0.66), (0.21, 0.66), (0.15, 0.86)], WHITE)
    for side in face.sides():
        side.oval(0.21, 0.49, 0.27, 0.21, breed.belly)
    for side in face.sides():
        side.line([(0, 0.42), (0.03, 0.6), (0.18, 0.69), (0.36, 0.65)], (0.045, 0.02), INK)
        for x, y in [(0.22, 0.5), (0.34, 0.46), (0.32, 0.56)]:
            side.dot(x, y, 0.018, shade(breed.coat, 0.55))
    nose = mirrored([(0, 0.23), (0.21, 0.25), (0.14, 0.37), (0, 0.47)])
    face.fill(nose, "#c9686a" if species == "tiger" else "#5c3634")


def _mane(pen: Pen, locks: int, colour: str) -> None:
    pen.dot(0, 0, 0.8, colour)
    for i in range(locks):
        lock = [(-0.24, 0.62), (-0.2, 0.86), (0, 1), (0.2, 0.86), (0.24, 0.62)]
        pen.at(0, 0, turn=360 * i / locks).blob(lock, colour)


def _great_cat_markings(fur: Pen, breed: Breed) -> None:
    for side in fur.sides():
        side.oval(0.41, -0.14, 0.22, 0.2, mix(breed.coat, breed.belly, 0.8))
        if breed.pattern == "stripes":
            side.oval(0.6, 0.72, 0.55, 0.42, breed.belly)
            for y, reach in [(-0.74, 0.42), (-0.57, 0.34), (-0.4, 0.17)]:
                side.line([(0, y + 0.04), (reach / 2, y - 0.02), (reach, y)], (0.1, 0.015), breed.marking)
            for y, tip in [(-0.42, 0.64), (-0.04, 0.58), (0.3, 0.56)]:
                side.line([(1.1, y - 0.06), (0.85, y + 0.06), (tip, y + 0.17)], (0.2, 0.015), breed.marking)
        elif breed.pattern == "rosettes":
            brow = [(0.1, -0.7), (0.33, -0.64), (0.17, -0.5), (0.53, -0.5), (0.36, -0.44), (0.08, -0.33)]
            for x, y in [*brow, (0.72, -0.28), (0.5, 0.17), (0.76, -0.04), (0.58, 0.54)]:
                side.oval(x, y, 0.055, 0.047, breed.marking)
            rosette(side.at(0.72, 0.27, 0.12), breed)


def _eyes(
    pen: Pen,
    breed: Breed,
    rng: Random,
    *,
    apart: float,
    y: float,
    size: float,
    iris: str,
    pupil: float,
    stern: bool = False,
) -> None:
    mood = rng.choices(["open", "happy", "asleep", "wink", "drowsy"], [70, 8, 6, 6, 10])[0]
    glance = rng.uniform(-0.16, 0.16)
    lash = "#e9e0e6" if _is_dark(breed.coat) and breed.face != "mask" else INK
    for sign in (-1, 1):
        eye = pen.at(sign * apart, y, size, turn=-sign * (10 if stern else 5))
        if mood in ("happy", "asleep") or (mood == "wink" and sign == 1):
            bend = 0.5 if mood == "asleep" else -0.4
            eye.line([(-0.85, 0.1), (-0.4, bend), (0.4, bend), (0.85, 0.1)], 0.055 / size, lash)
            continue
        lid = -0.62 if stern or (mood == "drowsy" and pupil < 0.7) else -1.0
        outline = curve([(-1, 0), (-0.7, lid * 0.78), (0, lid), (0.7, lid * 0.78), (1, 0), *_LOWER_LID])
        eye.at(0, -0.05, 1.22 if stern else 1.1).fill(outline, INK)
        with eye.inside(outline, iris) as ball:
            ball.oval(glance, 0, pupil, 0.8 if not stern else pupil, "#1e1824")
            ball.dot(glance - 0.28, lid * 0.38, 0.24, "#ffffff")


def _is_dark(colour: str) -> bool:
    return sum(bytes.fromhex(colour[1:])) < 260
