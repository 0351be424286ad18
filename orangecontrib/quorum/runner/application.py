"""Orange's widgets without Orange's main window, its settings or its network checks."""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import cache

from AnyQt.QtCore import QSettings, Qt, qInstallMessageHandler
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas import config
from orangecanvas.registry import WidgetRegistry
from orangewidget.settings import set_widget_settings_dir_components

from ..widgets.language import LANGUAGE, language, orange_settings
from ..widgets.workflow_graph import KNOWN_PACKAGES


def has_display() -> bool:
    if os.environ.get("QT_QPA_PLATFORM") in ("offscreen", "minimal"):
        return False
    named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or bool(named)


def _print_qt_message(_kind: object, _context: object, text: str) -> None:
    # Without a screen, Qt remarks on every window that it cannot size or raise.
    if not text.startswith("This plugin does not support"):
        print(text, file=sys.stderr)


@cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="quorum-", ignore_cleanup_errors=True)


@cache
def application() -> QApplication:
    """With settings of its own, so that a run neither reads nor changes the user's."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    qInstallMessageHandler(_print_qt_message)
    QApplication.setAttribute(Qt.AA_ShareOpenGLContexts)  # lets widgets load the web engine later
    app = QApplication.instance() or QApplication(["quorum"])
    config.set_default(Config())
    config.init()
    folder = _scratch_folder().name
    set_widget_settings_dir_components(folder, "widgets")
    # Each of Orange's modules reads the language as it is imported, and all must have the same.
    spoken = language()
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, folder)
    orange_settings().setValue(LANGUAGE, spoken)
    return app


@cache
def widget_registry() -> WidgetRegistry:
    application()
    return _discovered(lambda _module: True)


@cache
def known_widgets() -> WidgetRegistry:
    """Orange's and ours. No other add-on is imported, and there need be no application yet."""
    return _discovered(lambda module: f"{module}.".startswith(KNOWN_PACKAGES))


def _discovered(is_wanted: Callable[[str], bool]) -> WidgetRegistry:
    registry = WidgetRegistry()
    entry_points = (each for each in Config.widgets_entry_points() if is_wanted(each.module))
    Config.widget_discovery(registry).run(entry_points)
    return registry
