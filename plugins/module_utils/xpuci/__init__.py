"""The logic of xpuci. Standard library and relative imports only: it runs on bare hosts, from a zipapp."""

__version__ = "0.1.0"
