"""Reading and operating a widget as its user would."""


def said(widget, group="Error"):
    return " ".join(map(str, getattr(widget, group).active))


def choose(combo, text):
    index = combo.findText(text)
    assert index >= 0, text
    combo.setCurrentIndex(index)
    combo.activated[int].emit(index)


def report_of(widget):
    widget.create_report_html()
    return widget.report_html


def settings_of(widget):
    return widget.settingsHandler.pack_data(widget)
