import argparse
from pathlib import Path

from .server import Server

parser = argparse.ArgumentParser(description="Serve the GitHub stand-in.")
parser.add_argument("--address", default="0.0.0.0")
parser.add_argument("--port", type=int, default=80, help="the runner can reach no other port than 80")
parser.add_argument("--releases", type=Path, required=True, help="the folder that holds the runner's archive")
arguments = parser.parse_args()
Server((arguments.address, arguments.port), arguments.releases).serve_forever()
