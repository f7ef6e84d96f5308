---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Verify the fleet
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }
    - name: Report
      ansible.builtin.import_role: { name: xpuci.runners.fleet, rolespec_validate: false }
