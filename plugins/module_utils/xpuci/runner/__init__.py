"""A runner's folder and its registration: what is there, what must change, and the changes themselves."""
