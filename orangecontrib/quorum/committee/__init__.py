"""The committee on arrays: networks, members, calibration and the scikit-learn estimator."""
