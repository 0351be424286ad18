"""Reading Tables: names, labels, groups, alignment and provenance."""
