"""Which rows stay together and in what order; the folds that follow; the loop over them."""
