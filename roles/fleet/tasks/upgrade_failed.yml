---
- name: The failure is noted, the run's own drain is lifted, and the host is free for other runs
  xpuci.runners.upgrade_result:
    failure: "{{ ansible_failed_result.msg | default('A task failed, and gave no reason.') }}"
  vars: { ansible_pipelining: true }
