"""Jobs that several scenarios send."""

import contextlib
import uuid

_SQUARES = r"""
#include <iostream>
#include <sycl/sycl.hpp>
int main() {
  sycl::queue queue(sycl::KIND_selector_v);
  int *squares = sycl::malloc_shared<int>(100, queue), sum = 0;
  queue.parallel_for(100, [=](sycl::id<1> i) { squares[i] = i * i; }).wait();
  for (int i = 0; i < 100; i++) sum += squares[i];
  std::cout << "sum " << sum << " on " << queue.get_backend() << "\n";
}
"""
SUM_OF_SQUARES = sum(number * number for number in range(100))


def compile_and_run_sycl(kind):
    source = _SQUARES.replace("KIND", kind)
    return f"source /etc/xpuci/oneapi.sh\ncat >squares.cpp <<'END'{source}END\nicpx -fsycl squares.cpp\n./a.out"


class LongJob:
    """A job that is running when the object exists, and runs until it is let go."""

    def __init__(self, lab, labels, first="true", **options):
        self._lab, self._flag = lab, f"/tmp/let-go-{uuid.uuid4()}"
        script = f"{first}\necho holding\nuntil [ -e {self._flag} ]; do sleep 0.2; done"
        self.id = lab.github.queue(labels, [script], **options)
        self.runner = lab.github.wait_for_log(self.id, "holding\n").runner

    @property
    def running(self):
        return self._lab.github.job(self.id).state == "running"

    def finish(self, host):
        host.run(f"touch {self._flag}")
        return self._lab.github.wait(self.id)


@contextlib.contextmanager
def survives(lab, host, labels, first="true"):
    """Run a job throughout the block, and require it to succeed."""
    job = LongJob(lab, labels, first)
    try:
        yield job
    finally:
        finished = job.finish(host)
    assert finished.result == "succeeded", finished
