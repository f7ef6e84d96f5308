---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Drain the runners
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }
    - name: Drain
      ansible.builtin.import_role: { name: xpuci.runners.fleet, tasks_from: drain, rolespec_validate: false }
