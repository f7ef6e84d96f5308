---
- name: The runners have no job, and take none
  xpuci.runners.drain:
    drain_owner: "{{ xpuci_drain_owner | default(omit) }}"
    drain_reason: "{{ xpuci_drain_reason | default(omit) }}"
    drain_runners: "{{ xpuci_drain_runners | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
