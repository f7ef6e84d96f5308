"""Passive checks that name the cause of a fault: probes read the host, and pure checks judge what they read."""
