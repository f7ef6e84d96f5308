"""A steady flow of jobs, for tests that must lose none."""

import threading


class Traffic:
    """Keeps `depth` jobs queued or running while the block lasts, and then waits for them."""

    def __init__(self, lab, labels, steps, depth=1, pause=0.0):
        self._github, self._ids, self._done = lab.github, [], threading.Event()
        self._threads = [
            threading.Thread(target=self._send, args=(labels, steps, pause), daemon=True) for _ in range(depth)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        for thread in self._threads:
            thread.join(300)

    @property
    def sent(self):
        return len(self._ids)

    @property
    def jobs(self):
        return [job for job in self._github.jobs() if job.id in self._ids]

    def _send(self, labels, steps, pause):
        while not self._done.is_set():
            self._ids.append(job_id := self._github.queue(labels, steps))
            self._github.wait(job_id, timeout=1800)
            self._done.wait(pause)
