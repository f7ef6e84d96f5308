---
- name: The host fits its profile
  xpuci.runners.preflight:
  register: _preflight_verdict

- name: The admin knows the host's limits
  ansible.builtin.debug:
    msg: "{{ _preflight_verdict.limits }}"
  when: _preflight_verdict.limits | length > 0
