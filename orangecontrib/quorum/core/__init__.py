"""Arrays, limits, messages, progress and workers. Nothing here is about learning."""
