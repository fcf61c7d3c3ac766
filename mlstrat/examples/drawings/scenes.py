"""Backgrounds, 480 by 360 units, with ground for an animal to stand on at about y = 325."""

from collections.abc import Callable
from random import Random

from mlstrat.examples.drawings.pen import Pen, curve, mix, shade

WIDTH, HEIGHT = 480, 360

_WALLS = (
    ("#bfdcd5", "#e2bf98", "#e58f7b"),
    ("#f5cfc4", "#c99f86", "#6fa8a5"),
    ("#c6d3ec", "#e6cba8", "#eebd62"),
    ("#7fb3b0", "#d9b48f", "#f3dfb8"),
    ("#d9cbe6", "#dcbba0", "#8593c9"),
    ("#cddbb4", "#d2a883", "#d98670"),
)


def _sky(pen: Pen, top: str, bottom: str) -> None:
    for y in range(0, HEIGHT, 6):
        pen.box(0, y, WIDTH, y + 6, mix(top, bottom, min(1, y / 260)))


def _hill(pen: Pen, rng: Random, y: float, roll: float, colour: str) -> None:
    ridge = curve([(x, y + rng.uniform(-roll, roll)) for x in range(-80, 600, 160)], closed=False)
    pen.fill([*map(tuple, ridge), (560, HEIGHT), (-80, HEIGHT)], colour)


def _cloud(pen: Pen, rng: Random, x: float, colour: str = "#fbfdfa") -> None:
    cloud = pen.at(x + rng.uniform(-35, 35), rng.uniform(45, 105), rng.uniform(0.8, 1.2))
    cloud.line([(-34, 0), (34, 0)], 20, colour)
    cloud.dot(-10, -11, 19, colour)
    cloud.dot(15, -7, 14, colour)


def _leaf(pen: Pen, colour: str) -> None:
    pen.fill(
        curve(
            [(0, -1), (-0.19, -0.6), (-0.14, -0.2), (0, 0), (0.14, -0.2), (0.19, -0.6), (0, -1)], closed=False
        ),
        colour,
    )


def _fern(pen: Pen, rng: Random, colour: str) -> None:
    for i, turn in enumerate((-58, 56, -28, 30, 0)):
        leaf = pen.at(0, 0, rng.uniform(0.8, 1.1), turn=turn + rng.uniform(-6, 6))
        _leaf(leaf, shade(colour, 0.14) if i in (2, 3) else colour)


def _pine(pen: Pen, colour: str) -> None:
    pen.box(-4, -10, 4, 8, shade(colour, 0.3))
    for y, half in ((-5, 32), (-30, 26), (-54, 19)):
        pen.fill([(-half, y), (half, y), (0, y - 44)], colour)


def _room(pen: Pen, rng: Random) -> None:
    wall, floor, accent = rng.choice(_WALLS)
    pen.box(0, 0, WIDTH, HEIGHT, wall)
    pen.box(0, 264, WIDTH, 272, mix(wall, "#ffffff", 0.6))
    pen.box(0, 272, WIDTH, HEIGHT, floor)
    pen.oval(240, 324, 196, 29, accent)
    frame = pen.at(rng.uniform(66, 96), 104)
    if rng.random() < 0.55:
        frame.box(-50, -66, 50, 62, "#fdf8ef")
        frame.box(-43, -59, 43, 55, "#b4def0")
        frame.dot(20, -32, 13, "#fdeaa8")
        frame.box(-2, -60, 2, 56, "#fdf8ef")
        frame.box(-44, -4, 44, 0, "#fdf8ef")
        frame.box(-57, 58, 57, 66, "#fdf8ef")
    else:
        frame.box(-36, -50, 36, 40, shade(floor, 0.3))
        frame.box(-31, -45, 31, 35, "#fdf3e1")
        frame.dot(9, -20, 11, accent)
        frame.fill([(-31, 35), (-10, -6), (6, 20), (15, 8), (31, 35)], shade(wall, 0.25))
    corner = pen.at(rng.uniform(404, 436), 286)
    if rng.random() < 0.6:
        _fern(corner.at(0, -42, 84), rng, "#5c9e79")
        corner.fill([(-25, -46), (25, -46), (18, 0), (-18, 0)], "#fbf0df")
    else:
        corner.line([(0, 0), (0, -170)], 4, shade(wall, 0.55))
        corner.line([(-18, 0), (18, 0)], 6, shade(wall, 0.55))
        corner.fill([(-20, -210), (20, -210), (34, -160), (-34, -160)], "#fdeab8")


def _garden(pen: Pen, rng: Random) -> None:
    _sky(pen, rng.choice(["#9fd4e8", "#b2deda", "#b9d4f2"]), "#eef6e2")
    _cloud(pen, rng, 90)
    grass, crown = rng.choice([("#94c47d", "#63a876"), ("#a6cb7c", "#f3b3c0"), ("#bcc677", "#e9a15c")])
    _hill(pen, rng, 220, 22, mix(grass, "#e3f1e0", 0.5))
    if rng.random() < 0.5:
        pen.box(0, 240, WIDTH, 248, "#f1ecdc")
        for x in range(8, WIDTH, 48):
            pen.fill([(x, 290), (x, 220), (x + 8, 210), (x + 16, 220), (x + 16, 290)], "#fdfaf0")
    tree = pen.at(rng.uniform(395, 450), 280, rng.uniform(0.9, 1.15))
    tree.line([(0, 0), (0, -130)], (18, 12), "#96705a")
    tree.dot(-32, -132, 38, shade(crown, 0.08))
    tree.dot(34, -136, 40, shade(crown, 0.08))
    tree.dot(0, -168, 48, crown)
    _hill(pen, rng, 274, 7, grass)
    petal = rng.choice(["#fffaf0", "#f58f8f", "#fde08a"])
    for x in (32, 70, 446):
        flower = pen.at(x + rng.uniform(-10, 10), rng.uniform(290, 325))
        flower.line([(0, 0), (0, 22)], 2.5, shade(grass, 0.22))
        for turn in range(0, 360, 72):
            flower.at(0, 0, turn=turn).dot(0, -6, 4.6, petal)
        flower.dot(0, 0, 3.6, "#eeab3c")


def _savanna(pen: Pen, rng: Random) -> None:
    top, low = rng.choice([("#e98f84", "#fde0ab"), ("#a5d3d6", "#fcebc0"), ("#bf93b8", "#fcd0a2")])
    _sky(pen, top, low)
    pen.dot(rng.uniform(50, 120), rng.uniform(90, 190), 40, "#fff3d1")
    _hill(pen, rng, 235, 20, mix(top, "#c9937c", 0.6))
    tree = pen.at(rng.uniform(385, 430), 268, rng.uniform(0.9, 1.2))
    for x in (-38, 2, 36):
        tree.line([(0, 0), (x * 0.15, -58), (x, -112)], (10, 4), "#7a5548")
    tree.oval(0, -116, 72, 14, "#77834f")
    tree.oval(6, -130, 46, 13, "#8a965a")
    _hill(pen, rng, 266, 4, "#cdb072")
    _hill(pen, rng, 310, 10, "#bf9f62")
    for x in (36, 448):
        _fern(pen.at(x + rng.uniform(-15, 15), rng.uniform(320, 350), 34), rng, "#93904e")


def _jungle(pen: Pen, rng: Random) -> None:
    green = rng.choice(["#3f8f78", "#4b9468", "#3a8887"])
    _sky(pen, mix(green, "#d9efc4", 0.35), mix(green, "#eaf5cf", 0.72))
    for x in (50, 150, 340, 430):
        left = x + rng.uniform(-25, 25)
        pen.box(left, 0, left + rng.uniform(14, 28), 300, mix(green, "#d9efc4", 0.32))
    _hill(pen, rng, 278, 10, mix(green, "#a9c97a", 0.45))
    _fern(pen.at(rng.uniform(0, 40), 335, 140), rng, green)
    _fern(pen.at(rng.uniform(445, 480), 345, 115), rng, green)
    _fern(pen.at(rng.uniform(420, 480), -14, 105, turn=200), rng, shade(green))


def _night(pen: Pen, rng: Random) -> None:
    top, low = rng.choice([("#1c2150", "#7079bd"), ("#261d52", "#9772b3"), ("#132c50", "#5090b0")])
    _sky(pen, top, low)
    for _ in range(14):
        pen.dot(rng.uniform(0, WIDTH), rng.uniform(8, 190), rng.uniform(1, 2.1), "#fdf3cf")
    moon = pen.at(rng.uniform(55, 100), rng.uniform(55, 90))
    moon.dot(0, 0, 44, "#fdf3cf1c")
    moon.dot(0, 0, 29, "#fdf3cf")
    moon.dot(-9, -7, 6, "#efe0b4")
    moon.dot(9, 10, 4, "#efe0b4")
    skyline = mix(top, low, 0.5)
    if rng.random() < 0.5:
        for x in range(-8, WIDTH, 64):
            roof = rng.uniform(170, 240)
            pen.box(x, roof, x + 56, 300, skyline)
            window = x + rng.choice([10, 34])
            pen.box(window, roof + 14, window + 10, roof + 27, "#f7d37c")
    else:
        _hill(pen, rng, 245, 22, skyline)
        for x in (40, 400, 450):
            _pine(pen.at(x + rng.uniform(-14, 14), 280, rng.uniform(0.9, 1.4)), mix(top, low, 0.25))
    _hill(pen, rng, 284, 3, mix(top, low, 0.72))


def _snow(pen: Pen, rng: Random) -> None:
    sky = rng.choice(["#8fb8dc", "#a3b0dc", "#8dbfcf"])
    _sky(pen, sky, mix(sky, "#ffffff", 0.5))
    for x in (90, 370):
        peak = pen.at(x + rng.uniform(-50, 50), rng.uniform(95, 150))
        peak.fill([(0, 0), (190, 200), (-190, 200)], shade(sky, 0.12))
        peak.fill([(0, 0), (42, 44), (16, 36), (0, 50), (-16, 36), (-42, 44)], "#f4f8fd")
    _hill(pen, rng, 255, 14, "#cfdff0")
    for x in (42, 404, 450):
        _pine(pen.at(x + rng.uniform(-14, 14), 280, rng.uniform(0.8, 1.3)), "#4d8587")
    _hill(pen, rng, 288, 8, "#e4edf8")
    for _ in range(16):
        pen.dot(rng.uniform(0, WIDTH), rng.uniform(0, 260), rng.uniform(1.6, 3), "#ffffff")


def _beach(pen: Pen, rng: Random) -> None:
    _sky(pen, rng.choice(["#9ad6e8", "#f6bdb4"]), "#fdf2dc")
    pen.dot(rng.uniform(380, 430), rng.uniform(55, 110), 28, "#fde59a")
    _cloud(pen, rng, 95)
    pen.box(0, 200, WIDTH, HEIGHT, "#5db4c4")
    _hill(pen, rng, 240, 6, "#84ccd0")
    _hill(pen, rng, 270, 5, "#f6fbf5")
    _hill(pen, rng, 282, 5, "#efd7a7")
    boat = pen.at(rng.uniform(35, 90), 206)
    boat.fill([(-20, -4), (20, -4), (13, 5), (-13, 5)], "#e2675a")
    boat.fill([(-2, -44), (17, -8), (-2, -8)], "#ffffff")
    boat.fill([(-5, -34), (-5, -8), (-18, -8)], "#ffffff")


def _studio(pen: Pen, rng: Random) -> None:
    colour = rng.choice(["#e98f80", "#6db5ad", "#8f9bd6", "#e9a8b8", "#8dbb94", "#6fa3cc", "#b394c7"])
    pen.box(0, 0, WIDTH, HEIGHT, colour)
    pen.dot(240, 180, rng.uniform(150, 172), mix(colour, "#fff6e6", 0.38))
    pen.box(0, 296, WIDTH, HEIGHT, shade(colour, 0.1))


SCENES: dict[str, Callable[[Pen, Random], None]] = {
    "room": _room,
    "garden": _garden,
    "savanna": _savanna,
    "jungle": _jungle,
    "night": _night,
    "snow": _snow,
    "beach": _beach,
    "studio": _studio,
}
