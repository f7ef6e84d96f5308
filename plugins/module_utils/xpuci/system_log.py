"""A supervisor's lines in the journal. systemd collects what its unit prints."""


def log(message: str) -> None:
    print(f"xpuci: {message}", flush=True)
