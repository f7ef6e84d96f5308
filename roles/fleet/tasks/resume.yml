---
- name: The drain is lifted, and nothing else keeps the runners offline
  xpuci.runners.resume:
    drain_owner: "{{ xpuci_drain_owner | default(omit) }}"
    drain_runners: "{{ xpuci_drain_runners | default(omit) }}"
    resume_force: "{{ xpuci_resume_force | default(omit) }}"
  vars: { ansible_pipelining: true }
