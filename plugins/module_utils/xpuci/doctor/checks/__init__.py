"""Checks are pure functions from what the probes read to findings."""
