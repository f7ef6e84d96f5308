---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: level_zero

- name: The driver set is fetched and verified
  xpuci.runners.package_set:
    role: level_zero
    wish: "{{ lookup('xpuci.runners.wish', 'level_zero') }}"
    replace_existing: "{{ lookup('xpuci.runners.wish', 'level_zero_replace_existing') }}"
    allow_no_rollback: "{{ lookup('xpuci.runners.wish', 'xpuci_allow_no_rollback') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"
  register: _level_zero_staged

# Our playbooks install what all roles have staged in one step, so that it is proven or undone as a whole.
- name: The driver set is installed
  ansible.builtin.include_role:
    name: xpuci.runners.xpuci
    tasks_from: apply
  vars:
    _xpuci_plans:
      level_zero: "{{ _level_zero_staged.plan }}"
  when: _xpuci_own_playbook is not defined
