---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Plan the upgrade
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
    _xpuci_roles: &stack_roles [intel_gpu, level_zero, oneapi]
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }
    - name: Plan
      ansible.builtin.import_role: { name: xpuci.runners.fleet, tasks_from: upgrade_plan, rolespec_validate: false }

- name: Upgrade
  hosts: _xpuci_due
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
    _xpuci_roles: *stack_roles
  serial: "{{ hostvars[groups._xpuci_due[0]]._fleet_rollout.batch_sizes if groups._xpuci_due is defined else 1 }}"
  tasks:
    - name: Earlier hosts
      ansible.builtin.import_role: { name: xpuci.runners.fleet, tasks_from: rollout_gate, rolespec_validate: false }

    - name: Upgrade
      block:
        - name: Preflight and plan
          ansible.builtin.import_role: { name: xpuci.runners.preflight, rolespec_validate: false }
        - name: Kernel side
          ansible.builtin.import_role: { name: xpuci.runners.intel_gpu, rolespec_validate: false }
        - name: Driver set
          ansible.builtin.import_role: { name: xpuci.runners.level_zero, rolespec_validate: false }
        - name: Compiler
          ansible.builtin.import_role: { name: xpuci.runners.oneapi, rolespec_validate: false }
        - name: Kernel side, driver set and compiler as one
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: install, rolespec_validate: false }
        - name: Runners
          ansible.builtin.import_role: { name: xpuci.runners.actions_runner, tasks_from: online, rolespec_validate: false }
        - name: End
          ansible.builtin.import_role: { name: xpuci.runners.fleet, tasks_from: upgrade_done, rolespec_validate: false }
      # Ansible would otherwise end with a canary that has failed, before the report.
      rescue:
        - name: End, after a failure
          ansible.builtin.import_role: { name: xpuci.runners.fleet, tasks_from: upgrade_failed, rolespec_validate: false }

- name: Report
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _fleet_smoke: false
  tasks:
    - name: Report
      ansible.builtin.import_role: { name: xpuci.runners.fleet, rolespec_validate: false }
