"""Scripts that make the data sets, lessons, pictures and HTML manual."""
