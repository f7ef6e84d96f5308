---
- name: Work folders, caches and images are on the disk that xpuci_data_folder names
  xpuci.runners.data_folder:
    data_folder: "{{ xpuci_data_folder | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
