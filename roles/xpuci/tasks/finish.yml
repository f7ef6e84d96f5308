---
- name: The run's own drain is lifted, and the host is free for other runs
  xpuci.runners.finish:
  tags: always
  vars: { ansible_pipelining: true }
