"""The training loop, its checkpoints, and the plan of a run."""
