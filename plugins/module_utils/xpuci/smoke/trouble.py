"""Trouble with the check itself, which says nothing about a card."""

from ..findings import Finding


class TroubleError(Exception):
    """It ends the run, which is then neither a pass nor a failure."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.summary)
        self.finding = finding
