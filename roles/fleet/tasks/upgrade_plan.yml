---
# This reads the variables of the roles preflight, intel_gpu, level_zero and oneapi, in order to plan for them.
- name: It is known what is due on the host, or why that is refused
  xpuci.runners.upgrade_plan:
    profile: "{{ xpuci_profile | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: The hosts are in order, canary first  # noqa: run-once[task]
  xpuci.runners.rollout:
    upgrade_batch: "{{ xpuci_upgrade_batch | default(omit) }}"
  run_once: true
  register: _fleet_rollout

- name: The rollout has its hosts
  ansible.builtin.add_host:
    name: "{{ item }}"
    groups: _xpuci_due
  loop: "{{ _fleet_rollout.hosts }}"
  changed_when: false
