"""Scripts that make the data sets, lessons, pictures and HTML manual."""

import orangecontrib.quorum.runner  # noqa: F401  (it must come before Qt)
