"""Probes read a tree and return plain facts. They judge nothing."""
