---
- name: The driver set is fetched and verified
  xpuci.runners.level_zero_packages:
    route: "{{ level_zero_route }}"
    version: "{{ level_zero_version }}"
    release_url: "{{ level_zero_release_url }}"
    extra_sets: "{{ level_zero_extra_sets }}"
    omix_release: "{{ level_zero_omix_release }}"
    ppa_url: "{{ level_zero_ppa_url }}"
    ppa_key_url: "{{ level_zero_ppa_key_url }}"
    ppa_key_fingerprints: "{{ level_zero_ppa_key_fingerprints }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    preflight_gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    intel_repository_url: "{{ xpuci_intel_repository_url | default(omit) }}"
    intel_key_url: "{{ xpuci_intel_key_url | default(omit) }}"
    intel_key_fingerprints: "{{ xpuci_intel_key_fingerprints | default(omit) }}"
    intel_lts_release: "{{ xpuci_intel_lts_release | default(omit) }}"
    ubuntu_codename: "{{ xpuci_ubuntu_codename | default(omit) }}"
    replace_existing: "{{ level_zero_replace_existing }}"
    allow_no_rollback: "{{ xpuci_allow_no_rollback | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

# Our playbooks install what all roles have fetched in one step, so that it is proven or undone as a whole.
- name: The driver set is installed
  ansible.builtin.import_role:
    name: xpuci.runners.xpuci
    tasks_from: install
    rolespec_validate: false
  when: _xpuci_own_playbook is not defined
