"""Serves /opt/xpuci-lab/sites on port 80, less the paths that match a line of the file `hidden`."""

from fnmatch import fnmatch
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

HIDDEN = Path("/opt/xpuci-lab/config/hidden")


class Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        if any(fnmatch(unquote(self.path), pattern) for pattern in HIDDEN.read_text().splitlines()):
            return self.send_error(404)
        return super().send_head()

    def copyfile(self, source, outputfile):
        self.connection.sendfile(source)

    def log_request(self, code="-", size="-"):
        print(int(code), unquote(self.path), flush=True)


if __name__ == "__main__":
    ThreadingHTTPServer(("", 80), partial(Handler, directory="/opt/xpuci-lab/sites")).serve_forever()
