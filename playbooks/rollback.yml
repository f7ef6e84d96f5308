---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Go back to the sets from before the last upgrade
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }

    - name: Roll back
      block:
        - name: Earlier sets
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: roll_back, rolespec_validate: false }
        - name: Runners
          ansible.builtin.import_role: { name: xpuci.runners.actions_runner, tasks_from: online, rolespec_validate: false }
      always:
        - name: End
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: finish, rolespec_validate: false }
