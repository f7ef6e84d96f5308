---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Remove the runners
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }

    # A host that preflight would refuse, as with a card gone, can still be given back.
    - name: Remove
      block:
        - name: Runners, job cycle and stack
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: remove, rolespec_validate: false }
      always:
        - name: End
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: finish, rolespec_validate: false }

    - name: Summary
      ansible.builtin.debug:
        msg: "{{ _xpuci_removal.summary }}"
