---
- name: The inventory is sound
  ansible.builtin.import_tasks: validate.yml

- name: The host has been read
  xpuci.runners.host_probe:
  register: _xpuci_probe
  when: not _xpuci_only_validate
  tags: always
