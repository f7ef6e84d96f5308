---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: oneapi

- name: The compiler is fetched and verified
  xpuci.runners.package_set:
    role: oneapi
    wish: "{{ lookup('xpuci.runners.wish', 'oneapi') }}"
    replace_existing: "{{ lookup('xpuci.runners.wish', 'level_zero_replace_existing') }}"
    allow_no_rollback: "{{ lookup('xpuci.runners.wish', 'xpuci_allow_no_rollback') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"
  register: _oneapi_staged

# Our playbooks install what all roles have staged in one step, so that it is proven or undone as a whole.
- name: The compiler is installed
  ansible.builtin.include_role:
    name: xpuci.runners.xpuci
    tasks_from: apply
  vars:
    _xpuci_plans:
      oneapi: "{{ _oneapi_staged.plan }}"
  when: _xpuci_own_playbook is not defined

- name: Jobs can opt in to oneAPI's environment
  xpuci.runners.files:
    files:
      - path: /etc/xpuci/oneapi.sh
        content: "{{ lookup('ansible.builtin.file', 'oneapi.sh', rstrip=false) }}"
