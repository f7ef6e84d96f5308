import ctypes
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).with_name("libsquare.so")))


def square(values):
    """Return the squares, and whether a Level Zero GPU computed them."""
    array = (ctypes.c_int * len(values))(*values)
    on_gpu = _library.square(array, len(values))
    if on_gpu < 0:
        raise RuntimeError("SYCL could not run the kernel")
    return list(array), bool(on_gpu)
