"""Runs real programs on the hardware and checks what they compute."""
