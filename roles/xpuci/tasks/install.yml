---
- name: What was fetched is installed and proven, or rolled back
  xpuci.runners.install_stack:
    allow_reboot: "{{ xpuci_allow_reboot }}"
    reboot_timeout: "{{ xpuci_reboot_timeout }}"
    trial_timeout: "{{ xpuci_trial_timeout }}"
    slowdown_limit: "{{ xpuci_slowdown_limit }}"
    smoke_images: "{{ smoke_images | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout }}"
  vars: { ansible_pipelining: true }
