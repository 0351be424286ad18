"""The rules, in the order of the manual. Each file holds one."""

from . import (
    batch,
    copies,
    giveaway,
    mild_step,
    near_copies,
    own_predictions,
    patients,
    picked_rows,
    prepared_apart,
    saw_labels,
    time_order,
    training_rows,
    winner,
)

_MODULES = (
    *(training_rows, own_predictions, saw_labels, picked_rows, prepared_apart, mild_step),
    *(copies, near_copies, patients, time_order, batch, giveaway, winner),
)
RULES = [module.RULE for module in _MODULES]
