"""Measures each speed goal beside its baseline, in the lab."""
