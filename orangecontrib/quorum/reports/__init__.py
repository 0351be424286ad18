"""Text for papers and colleagues, made from what really ran."""
