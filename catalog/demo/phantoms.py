"""Drawn chest phantoms, frontal and lateral, in which the demo's findings can really be seen."""

from collections.abc import Collection

import numpy as np
import PIL.Image
import PIL.ImageDraw
from numpy.typing import NDArray
from scipy.special import expit

Shade = NDArray[np.float32]


class Canvas:
    """Shapes with soft edges, placed in shares of the image's side."""

    def __init__(self, side: int, random: np.random.Generator) -> None:
        self.side, self.random = side, random
        y, x = np.ogrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
        scale, shift = random.uniform(0.94, 1.06, 2), random.uniform(-0.02, 0.02, 2)
        self.x = ((x - 0.5) * scale[0] + 0.5 + shift[0]).astype(np.float32)
        self.y = ((y - 0.5) * scale[1] + 0.5 + shift[1]).astype(np.float32)

    def oval(self, x: float, y: float, width: float, height: float, blur: float = 0.03) -> Shade:
        return expit((1 - ((self.x - x) / width) ** 2 - ((self.y - y) / height) ** 2) / (2 * blur))

    def band(self, distance: Shade, width: float) -> Shade:
        return expit((width - np.abs(distance)) / 0.003)

    def below(self, line: Shade | float) -> Shade:
        return expit((self.y - line) / 0.005)

    def picture(self, shade: Shade) -> PIL.Image.Image:
        grain = self.random.standard_normal(shade.shape, np.float32) * 0.012
        exposed = np.clip(shade * self.random.uniform(0.92, 1.05) + grain, 0, 1)
        picture = PIL.Image.fromarray((exposed * 255).astype(np.uint8))
        PIL.ImageDraw.Draw(picture).text((4, 2), "SYNTHETIC", fill=200)
        return picture


def draw_frontal(
    findings: Collection[str], side: int, random: np.random.Generator
) -> PIL.Image.Image:
    c = Canvas(side, random)
    floor = 0.76 + 0.1 * ("hyperinflation" in findings)
    lungs = np.zeros((side, side), np.float32)
    for centre in (0.31, 0.69):
        dome = floor + (0.5 if "hyperinflation" in findings else 3.2) * (c.x - centre) ** 2
        if "pleural effusion" in findings and centre < 0.5:
            dome = floor - random.uniform(0.1, 0.2) - 2.5 * (c.x - 0.42) ** 2
        lungs += c.oval(centre, 0.62, 0.185, 0.5) * (1 - c.below(dome))
    width = random.uniform(0.2, 0.25) if "cardiomegaly" in findings else random.uniform(0.12, 0.165)
    heart = np.maximum(c.oval(0.54, 0.66, width, 0.15), c.oval(0.51, 0.4, 0.06, 0.3))
    body = c.oval(0.5, 0.7, 0.45, 0.72)
    shade = 0.04 + body * (0.55 + 0.15 * c.y) - 0.45 * np.minimum(lungs, 1) * (1 - 0.92 * heart)

    ribs = np.sin((c.y - 1.5 * (np.abs(c.x - 0.5) - 0.14) ** 2) * 80)
    shade += 0.07 * expit((ribs - 0.35) * 7) * c.oval(0.5, 0.58, 0.4, 0.48) * (1 - c.below(0.82))
    bend = 0.055 * np.sin((c.y - 0.1) * 8) * ("scoliosis" in findings)
    shade += (
        0.13 * c.band(c.x - 0.5 - bend, 0.032) * body * (0.8 + 0.2 * np.sign(np.sin(c.y * 130)))
    )
    shade += (
        0.1 * c.band(c.y - 0.24 + 0.22 * np.abs(c.x - 0.5), 0.009) * c.oval(0.5, 0.22, 0.33, 0.2)
    )
    if "consolidation" in findings:
        shade += 0.33 * c.oval(
            random.uniform(0.27, 0.33), random.uniform(0.36, 0.52), 0.085, 0.08, 0.18
        )
    if "cardiac pacer" in findings:
        shade += 0.7 * c.oval(0.73, 0.32, 0.05, 0.04)
        shade += (
            0.4
            * c.band(c.x - 0.47 - 3.6 * (c.y - 0.54) ** 2, 0.002)
            * c.below(0.29)
            * (1 - c.below(0.74))
        )
    if "sternotomy wires" in findings:
        for y in np.linspace(0.3, 0.6, 5):
            shade += 0.6 * (c.oval(0.5, y, 0.026, 0.018) - c.oval(0.5, y, 0.017, 0.01))
    return c.picture(shade)


def draw_lateral(
    findings: Collection[str], side: int, random: np.random.Generator
) -> PIL.Image.Image:
    c = Canvas(side, random)
    dome = 0.72 + 0.09 * ("hyperinflation" in findings) + 0.9 * (c.x - 0.35) ** 2
    if "pleural effusion" in findings:
        dome = 0.68 - 1.1 * (c.x - 0.35) ** 2
    heart = c.oval(0.37, 0.64, 0.2 if "cardiomegaly" in findings else 0.14, 0.15, 0.06)
    lungs = c.oval(0.5, 0.6, 0.29, 0.46) * (1 - c.below(dome))
    body = c.oval(0.5, 0.65, 0.37, 0.66)
    shade = 0.04 + body * (0.58 + 0.12 * c.y) - 0.42 * lungs * (1 - 0.8 * heart)
    shade += 0.05 * expit((np.sin((c.y + 0.5 * c.x) * 70) - 0.4) * 6) * lungs
    # Kyphosis shows on this view alone.
    spine = 0.72 - (1.9 if "kyphosis" in findings else 0.35) * (c.y - 0.5) ** 2
    shade += (
        0.17 * c.band(c.x - spine, 0.036) * body * (0.7 + 0.3 * np.sign(np.sin(c.y * 110) + 0.7))
    )
    if "consolidation" in findings:
        shade += 0.25 * c.oval(0.55, 0.43, 0.09, 0.08, 0.18)
    if "cardiac pacer" in findings:
        shade += 0.7 * c.oval(0.24, 0.32, 0.016, 0.045)
    if "sternotomy wires" in findings:
        for y in np.linspace(0.36, 0.6, 5):
            shade += 0.6 * c.oval(0.2, y, 0.016, 0.005)
    return c.picture(shade)
