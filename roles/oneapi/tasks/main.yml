---
- name: The compiler is fetched and verified
  xpuci.runners.oneapi_packages:
    version: "{{ oneapi_version }}"
    components: "{{ oneapi_components }}"
    newest_gcc_headers: "{{ oneapi_newest_gcc_headers }}"
    repository_url: "{{ oneapi_repository_url }}"
    key_url: "{{ oneapi_key_url }}"
    key_fingerprints: "{{ oneapi_key_fingerprints }}"
    level_zero_replace_existing: "{{ level_zero_replace_existing | default(omit) }}"
    allow_no_rollback: "{{ xpuci_allow_no_rollback | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

# Our playbooks install what all roles have fetched in one step, so that it is proven or undone as a whole.
- name: The compiler is installed
  ansible.builtin.import_role:
    name: xpuci.runners.xpuci
    tasks_from: install
    rolespec_validate: false
  when: _xpuci_own_playbook is not defined

# From files/oneapi.sh.
- name: Jobs can opt in to oneAPI's environment
  xpuci.runners.oneapi_script:
  vars: { ansible_pipelining: true }
