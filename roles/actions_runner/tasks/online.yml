---
- name: Each runner listens for jobs
  xpuci.runners.runner_units:
  register: _actions_runner_units

- name: Summary
  ansible.builtin.debug:
    msg: "{{ _actions_runner_units.summary + [_smoke_result.verdict | default('')] | select | list }}"
  when: not ansible_check_mode
