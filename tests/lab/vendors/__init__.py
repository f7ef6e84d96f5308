"""Packages and repositories with the names and layout of Intel's, Docker's and the distribution's."""
