"""Pictures that are fit for print."""

from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtWidgets import QGraphicsScene
from orangewidget.io import PdfFormat, SvgFormat

DOTS_PER_INCH = 300
SCREEN_DOTS_PER_INCH = 96
# Taller pictures do not open in common viewers, so a long plot is printed smaller.
LONGEST_SIDE = 32_000
# Qt's own viewers refuse a picture that takes over 256 MB, at four bytes a pixel.
MOST_PIXELS = 64_000_000


class PrintPng:
    """No subclass of Orange's writer, as that would replace it in every other widget."""

    EXTENSIONS = (".png",)
    DESCRIPTION = f"Portable Network Graphics, {DOTS_PER_INCH} dpi"
    PRIORITY = 0

    @classmethod
    def write(cls, filename: str, scene: QGraphicsScene) -> None:
        area = scene.itemsBoundingRect().adjusted(-8, -8, 8, 8)
        longest = max(area.width(), area.height())
        scale = min(
            DOTS_PER_INCH / SCREEN_DOTS_PER_INCH,
            LONGEST_SIDE / longest,
            (MOST_PIXELS / (area.width() * area.height())) ** 0.5,
        )
        picture = QImage((area.size() * scale).toSize(), QImage.Format_RGB32)
        picture.setDevicePixelRatio(scale)
        picture.fill(Qt.white)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            scene.render(painter, QRectF(0, 0, area.width(), area.height()), area)
        picture.setDotsPerMeterX(round(DOTS_PER_INCH / 0.0254))
        picture.setDotsPerMeterY(picture.dotsPerMeterX())
        if not picture.save(filename):
            raise OSError("The picture could not be written there.")


WRITERS = (PrintPng, SvgFormat, PdfFormat)
