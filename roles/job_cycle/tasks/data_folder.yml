---
- name: Work folders, caches and images are on the disk that xpuci_data_folder names
  xpuci.runners.data_folder:
    folder: "{{ lookup('xpuci.runners.wish', 'xpuci_data_folder') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
