"""The batched trainer: many small networks as one tensor."""
