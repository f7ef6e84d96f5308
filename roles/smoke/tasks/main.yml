---
- name: The check is installed
  ansible.builtin.import_tasks: install.yml

- name: The check passes
  ansible.builtin.import_tasks: check.yml
