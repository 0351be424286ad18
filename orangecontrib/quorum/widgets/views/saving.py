"""Pictures that are fit for print."""

from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtWidgets import QGraphicsScene
from orangewidget.io import PdfFormat, SvgFormat

DOTS_PER_INCH = 300
SCREEN_DOTS_PER_INCH = 96
# Taller pictures do not open in common viewers, so a long plot is printed smaller.
MOST_PIXELS = 32_000


class PrintPng:
    """No subclass of Orange's writer, as that would replace it in every other widget."""

    EXTENSIONS = (".png",)
    DESCRIPTION = f"Portable Network Graphics, {DOTS_PER_INCH} dpi"
    PRIORITY = 0

    @classmethod
    def write(cls, filename: str, scene: QGraphicsScene) -> None:
        area = scene.itemsBoundingRect().adjusted(-8, -8, 8, 8)
        longest = max(area.width(), area.height())
        scale = min(DOTS_PER_INCH / SCREEN_DOTS_PER_INCH, MOST_PIXELS / longest)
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
