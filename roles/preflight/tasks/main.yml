---
# This reads the variables of every role, in order to plan for all of them.
- name: The host fits its profile, and every change is planned
  xpuci.runners.plan:
    profile: "{{ xpuci_profile | default(omit) }}"
    gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    gpu_family: "{{ preflight_gpu_family | default(omit) }}"
    free_gib: "{{ preflight_free_gib | default(omit) }}"
    break_lease: "{{ xpuci_break_lease | default(omit) }}"
    roles: "{{ _xpuci_roles | default([]) }}"
  vars: { ansible_pipelining: true }
