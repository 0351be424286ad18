"""Reading Tables: names, the target, alignment and provenance."""
