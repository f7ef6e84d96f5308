"""A lab's SSH keys and client settings. Host key checking is on: the lab makes each host's key, so it knows it."""

import subprocess

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

ADMIN = "admin"


class Ssh:
    def __init__(self, folder):
        self.folder = folder
        self.config = folder / "config"

    def set_up(self):
        if self.config.exists():
            return
        (self.folder / "hosts").mkdir(mode=0o700, parents=True)
        write_key(self.folder / "key")
        self.config.write_text(
            f'Include "{self.folder}/hosts/*.conf"\n'
            f'Host *\nUser {ADMIN}\nIdentityFile "{self.folder}/key"\nIdentitiesOnly yes\nBatchMode yes\n'
            "StrictHostKeyChecking yes\nConnectTimeout 30\nServerAliveInterval 5\nServerAliveCountMax 12\n"
            "KexAlgorithms curve25519-sha256\nCiphers aes128-gcm@openssh.com\n"
            f'ControlMaster auto\nControlPersist 10m\nControlPath "{self.folder}/%r@%h"\n'
        )

    @property
    def public_key(self):
        return (self.folder / "key.pub").read_text()

    def trust(self, name, address, host_key):
        known = self.folder / "hosts" / f"{name}.known"
        known.write_text(f"{address} {host_key}")
        known.with_suffix(".conf").write_text(
            f'Host {name} {address}\nHostName {address}\nUserKnownHostsFile "{known}"\n'
        )

    def forget(self, name):
        for suffix in ("conf", "known"):
            (self.folder / "hosts" / f"{name}.{suffix}").unlink(missing_ok=True)

    def command(self, name, user=ADMIN, options=()):
        return ["ssh", "-F", str(self.config), "-l", user, *options, name]

    def hang_up(self, address="*"):
        """End the shared connections, which would not notice for a minute that their host is gone."""
        for socket in self.folder.glob(f"*@{address}"):
            command = ["ssh", "-F", "none", "-S", str(socket), "-O", "exit", "any"]
            subprocess.run(command, capture_output=True, timeout=60, check=False)


def write_key(path):
    """Write a key pair, and return the public half."""
    key = Ed25519PrivateKey.generate()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_bytes(
        key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption())
    )
    public = key.public_key().public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    path.with_name(f"{path.name}.pub").write_bytes(public + b"\n")
    return f"{public.decode()}\n"
