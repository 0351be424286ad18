"""Orange learners, models and preprocessors. Nothing here imports Qt."""
