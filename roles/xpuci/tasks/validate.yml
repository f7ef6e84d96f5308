---
# Ansible forks once for each host and task, which takes minutes for a large fleet. One task takes seconds.
- name: The inventory is sound  # noqa: run-once[task]
  xpuci.runners.validate:
    every_host: "{{ ansible_run_tags | list == ['validate'] }}"
    registers: "{{ 'actions_runner' in _xpuci_roles | default([]) }}"
  run_once: true
  tags: always

- name: Nothing but validation was asked for
  ansible.builtin.meta: end_play
  when: ansible_run_tags | list == ['validate']
  tags: validate
