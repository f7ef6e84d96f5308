---
- name: A new engine's images and new homes are on that disk too
  xpuci.runners.data_folder_additions:
    data_folder: "{{ xpuci_data_folder | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
