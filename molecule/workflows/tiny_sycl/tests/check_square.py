import random

import tiny_sycl


def test_squares():
    values = random.sample(range(10_000), 256)
    squares, on_gpu = tiny_sycl.square(values)
    print(f"{tiny_sycl.__file__} computed on the {'GPU' if on_gpu else 'CPU'}")
    assert squares == [value * value for value in values]
