"""Turns a report into text for people and for other programs. Each module has a pure `render`."""
