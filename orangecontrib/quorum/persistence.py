"""The one name of ours that a saved model holds. The formats are in `saved`."""

from .saved.models import load

__all__ = ["load"]
