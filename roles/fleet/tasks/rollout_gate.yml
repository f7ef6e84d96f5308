---
- name: It is known whether every earlier host is proven  # noqa: run-once[task]
  xpuci.runners.rollout_gate:
  run_once: true
  register: _fleet_gate

- name: The rollout goes on only if they are
  ansible.builtin.meta: end_play
  when: _fleet_gate.must_stop
