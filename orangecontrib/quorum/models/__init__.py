"""Orange learners and models."""
