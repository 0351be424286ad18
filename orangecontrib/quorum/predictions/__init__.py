"""A model's answers: its outputs, the rule that makes a call, and the table that holds them."""
