"""One module for each question that a widget or a script asks, with its result."""
