"""The models that each suite serves. `suites.py NAME` prints their server options, or fails on an unknown name."""

import argparse
import shlex
from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    path: str
    tensor_parallel: int
    options: tuple[str, ...] = ()

    def server_options(self) -> list[str]:
        return ["--model-path", self.path, "--device", "xpu", "--tp-size", str(self.tensor_parallel), *self.options]


DEEPSEEK_OCR = Model("deepseek-ai/DeepSeek-OCR", 1, ("--attention-backend", "triton", "--mem-fraction-static", "0.7"))
LLAMA = Model("meta-llama/Llama-3.2-3B-Instruct", 2)

SUITES = {
    "per-commit": [DEEPSEEK_OCR],
    "nightly": [DEEPSEEK_OCR, LLAMA],
}


def add_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", choices=SUITES, type=lambda name: name.strip().lower().replace("_", "-"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_argument(parser)
    for model in SUITES[parser.parse_args().suite]:
        print(shlex.join(model.server_options()))
