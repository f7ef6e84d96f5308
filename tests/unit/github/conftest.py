from lab.github.fixtures import app, archive, directory, github, mirror, pauses, sha256  # noqa: F401
