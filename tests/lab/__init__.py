"""The lab: hosts, vendor mirrors and a GitHub stand-in in containers. See docs/lab.md."""
