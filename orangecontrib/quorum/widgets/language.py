"""The language that Orange speaks. A copy of a workflow needs it, as some settings are words."""

from AnyQt.QtCore import QSettings

LANGUAGE = "application/language"


def orange_settings() -> QSettings:
    return QSettings(QSettings.IniFormat, QSettings.UserScope, "biolab.si", "Orange")


def language() -> str:
    return str(orange_settings().value(LANGUAGE, "English"))
