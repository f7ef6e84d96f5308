"""What the listener's output has said so far. The words are those of actions/runner 2.324.0 to 2.336.0."""

import re
from dataclasses import dataclass
from enum import Enum, auto

TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ"
RAISE_VERSION = (
    "xpuci looks for a newer runner by itself. "
    "Raise actions_runner_version if the inventory pins it, or put the new release on your mirror."
)
_REGISTER_AGAIN = "Rerun site.yml with a credential to register it again."
_REMEDIES = {
    "is deprecated and cannot receive messages": RAISE_VERSION,
    "registration has been deleted": _REGISTER_AGAIN,
    "no longer exists on the server": _REGISTER_AGAIN,
    "ot configured": "Rerun site.yml with a credential to register it.",
    "session for this runner already exists": "GitHub drops a dead session in minutes; else look for a second copy.",
    "clock may be out of sync": "Set the host's clock.",
}
_NO_REASON = "no reason given"
_MAX_LINE_LENGTH = 300


class Update(Enum):
    NONE = auto()
    DOWNLOADING = auto()
    INSTALLING = auto()
    FAILED = auto()


@dataclass
class ListenerLog:
    version: str | None = None
    listened: bool = False
    # Why it could not reach GitHub.
    trouble: str = ""
    update: Update = Update.NONE
    # Why the last update failed. It outlasts the start of the next attempt.
    update_error: str = ""
    job: str | None = None
    result: str | None = None
    diagnosis: str = ""
    # GitHub no longer knows this runner.
    rejected: bool = False
    last_line: str = ""

    @property
    def updating(self) -> bool:
        return self.update in (Update.DOWNLOADING, Update.INSTALLING)

    @property
    def lost_contact(self) -> bool:
        """Its polls have failed. It tries on, but says nothing when one works again."""
        return self.listened and bool(self.trouble)

    def add(self, line: str) -> None:
        stamped = re.match(rf"{TIME}: (.*)", line)
        text = stamped[1] if stamped else line
        if self.job is not None:
            # The job's author chose its name, so from here on nothing but the result is read.
            if ended := re.search(r" completed with result: (\w+)$", text):
                self.result = ended[1].lower()
        elif stamped and text.startswith("Running job:"):
            self.job = text.removeprefix("Running job:").strip()[:200]
        elif text.startswith(("Listening for Jobs", "Runner reconnected")):
            self.listened |= text.startswith("Listening")
            self.trouble = self.diagnosis = ""
        elif version := re.fullmatch(r"Current runner version: '(.{1,40})'", text):
            self.version = version[1]
        elif text:
            self._follow_update(text[:_MAX_LINE_LENGTH])
            self._note_complaint(text[:_MAX_LINE_LENGTH])

    def _follow_update(self, text: str) -> None:
        if text.startswith("Runner update in progress"):
            self.update = Update.DOWNLOADING
        elif text.startswith(("Waiting for current job finish", "Runner will exit shortly for update")):
            self.update = Update.INSTALLING
        elif text.startswith("Runner update failed:"):
            self.update, self.update_error = Update.FAILED, text.partition(":")[2].strip() or _NO_REASON
        elif text.startswith("Runner update process finished") and self.updating:
            # Before 2.333.0, all that shows a failure is that it has not just promised to exit.
            if not self.last_line.startswith("Runner will exit shortly for update"):
                self.update, self.update_error = Update.FAILED, _NO_REASON
        elif text.startswith("An error occurred:") and self.update_error == _NO_REASON:
            # Those versions then exit, and name the cause on their way out.
            self.update_error = text.partition(":")[2].strip()

    def _note_complaint(self, text: str) -> None:
        self.last_line = text
        if remedy := next((remedy for sign, remedy in _REMEDIES.items() if sign in text), None):
            self.diagnosis = f"{text} {remedy}"
            self.rejected |= remedy == _REGISTER_AGAIN
        if text.startswith("Runner connect error"):
            self.trouble = self.diagnosis or text
