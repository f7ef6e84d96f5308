---
- name: The verdict is noted, and the host is free for other runs
  xpuci.runners.upgrade_result:
  vars: { ansible_pipelining: true }
