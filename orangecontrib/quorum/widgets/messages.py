"""A widget message that may hold users' text."""

from html import escape, unescape

from orangewidget.utils.messages import MessageGroup, _BoundMsg


class TextMessage(_BoundMsg):
    """Shows the texts that it is called with, a line each, exactly as typed.

    Orange reads `formatted` as HTML on the canvas, and `str()` as plain text in the widget.
    """

    def __new__(cls, group: MessageGroup) -> "TextMessage":
        message: TextMessage = super().__new__(cls, "{}", group)
        return message

    def format(self, *texts: str) -> str:
        return "<br/>".join(escape(text, quote=False) for text in texts)

    def __str__(self) -> str:
        return unescape(self.formatted.replace("<br/>", "\n"))
