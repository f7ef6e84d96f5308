---
- name: The admin knows what is on the host and is not xpuci's
  ansible.builtin.debug:
    msg: "{{ _preflight_not_ours }}"
  vars:
    _preflight_not_ours: "{{ lookup('xpuci.runners.wish', 'host').not_ours + _xpuci_probe.in_use }}"
  when: _xpuci_probe.in_use is defined and _preflight_not_ours | length > 0
  tags: preflight

- name: The host fits its profile
  xpuci.runners.preflight:
  register: _preflight_verdict

- name: The admin knows the host's limits
  ansible.builtin.debug:
    msg: "{{ _preflight_verdict.limits }}"
  when: _preflight_verdict.limits | length > 0
