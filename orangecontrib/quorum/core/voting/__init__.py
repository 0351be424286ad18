"""The committee on arrays: its members, their votes, and the unfamiliar-sample check."""
