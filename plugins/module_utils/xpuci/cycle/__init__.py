"""The job cycle: prepare, listen for one job, finish. `supervisor` is the place to start reading."""
