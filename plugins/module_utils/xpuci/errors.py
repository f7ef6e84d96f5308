"""Failures that end with a message for the admin instead of a traceback, and the exit statuses."""

from enum import IntEnum


class Exit(IntEnum):
    HEALTHY = 0
    UNHEALTHY = 1
    MISUSE = 2
    UNKNOWN = 3


class XpuciError(Exception):
    """The message names the thing, what was found, what was expected and what to do."""

    exit_status = Exit.UNHEALTHY


class UsageError(XpuciError):
    exit_status = Exit.MISUSE


class CannotTellError(XpuciError):
    exit_status = Exit.UNKNOWN
