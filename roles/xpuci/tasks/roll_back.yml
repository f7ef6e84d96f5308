---
- name: The sets from before the last upgrade are back, and proven
  xpuci.runners.roll_back_stack:
    allow_reboot: "{{ xpuci_allow_reboot }}"
    reboot_timeout: "{{ xpuci_reboot_timeout }}"
    trial_timeout: "{{ xpuci_trial_timeout }}"
    smoke_images: "{{ smoke_images | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout }}"
    break_lease: "{{ xpuci_break_lease }}"
  vars: { ansible_pipelining: true }
