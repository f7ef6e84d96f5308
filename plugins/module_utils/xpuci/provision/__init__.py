"""Reads a host, decides what it needs, and makes the changes that no module of ansible-core makes quickly or safely."""
