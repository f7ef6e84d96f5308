"""Turns what an admin typed into clean settings. Pure functions that run on the controller."""
