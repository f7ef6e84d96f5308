---
- name: Kernel, firmware and kernel driver are fetched and verified
  xpuci.runners.kernel_packages:
    firmware_version: "{{ intel_gpu_firmware_version }}"
    firmware_files: "{{ intel_gpu_firmware_files }}"
    kernel_packages: "{{ intel_gpu_kernel_packages }}"
    dkms_kernel_ceiling: "{{ intel_gpu_dkms_kernel_ceiling }}"
    dkms_key_trusted: "{{ intel_gpu_dkms_key_trusted }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    preflight_gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    intel_repository_url: "{{ xpuci_intel_repository_url | default(omit) }}"
    intel_key_url: "{{ xpuci_intel_key_url | default(omit) }}"
    intel_key_fingerprints: "{{ xpuci_intel_key_fingerprints | default(omit) }}"
    intel_lts_release: "{{ xpuci_intel_lts_release | default(omit) }}"
    ubuntu_codename: "{{ xpuci_ubuntu_codename | default(omit) }}"
    level_zero_route: "{{ level_zero_route | default(omit) }}"
    oneapi_newest_gcc_headers: "{{ oneapi_newest_gcc_headers | default(omit) }}"
    level_zero_replace_existing: "{{ level_zero_replace_existing | default(omit) }}"
    allow_no_rollback: "{{ xpuci_allow_no_rollback | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: The kernel is held where Intel's DKMS driver depends on it
  xpuci.runners.kernel_holds:
    profile: "{{ xpuci_profile | default(omit) }}"
    preflight_gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

# Our playbooks install what all roles have fetched in one step, so that it is proven or undone as a whole.
- name: Kernel, firmware and kernel driver are installed
  ansible.builtin.import_role:
    name: xpuci.runners.xpuci
    tasks_from: install
    rolespec_validate: false
  when: _xpuci_own_playbook is not defined
