---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Set up the runners
  hosts: runners
  gather_facts: false
  become: true
  vars:
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
    _xpuci_roles: [intel_gpu, level_zero, oneapi, docker, runner_user, smoke, job_cycle, actions_runner]
  # The roles check their variables against the argument specs themselves, once, so Ansible need not.
  tasks:
    - name: Inventory
      ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: validate, rolespec_validate: false }

    - name: Provision
      block:
        # Its verdict holds whichever roles are chosen. `--tags preflight` chooses none.
        - name: Preflight and plan
          ansible.builtin.import_role: { name: xpuci.runners.preflight, rolespec_validate: false }
          tags: always
        # A step that several roles need has `always` too, and acts if the tags select any of them. With all of their
        # tags, skipping one role would skip it for the others.
        - name: A copied disk
          ansible.builtin.import_role: { name: xpuci.runners.actions_runner, tasks_from: forget_original, rolespec_validate: false }
          tags: always
        - name: Data folder
          ansible.builtin.import_role: { name: xpuci.runners.job_cycle, tasks_from: data_folder, rolespec_validate: false }
          tags: [always, data_folder]
        - name: Kernel side
          ansible.builtin.import_role: { name: xpuci.runners.intel_gpu, rolespec_validate: false }
          tags: intel_gpu
        - name: Driver set
          ansible.builtin.import_role: { name: xpuci.runners.level_zero, rolespec_validate: false }
          tags: level_zero
        - name: Compiler
          ansible.builtin.import_role: { name: xpuci.runners.oneapi, rolespec_validate: false }
          tags: oneapi
        - name: Docker
          ansible.builtin.import_role: { name: xpuci.runners.docker, rolespec_validate: false }
          tags: docker
        - name: Accounts
          ansible.builtin.import_role: { name: xpuci.runners.runner_user, rolespec_validate: false }
          tags: runner_user
        - name: Data folder, for a new engine and new homes
          ansible.builtin.import_role: { name: xpuci.runners.job_cycle, tasks_from: data_folder_additions, rolespec_validate: false }
          tags: [always, data_folder]
        - name: Host tool
          ansible.builtin.import_role: { name: xpuci.runners.smoke, tasks_from: install, rolespec_validate: false }
          tags: smoke
        - name: Kernel side, driver set and compiler as one
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: install, rolespec_validate: false }
          tags: always
        - name: Smoke check
          ansible.builtin.import_role: { name: xpuci.runners.smoke, tasks_from: check, rolespec_validate: false }
          tags: smoke
        - name: Job cycle
          ansible.builtin.import_role: { name: xpuci.runners.job_cycle, rolespec_validate: false }
          tags: job_cycle
        - name: Runners
          ansible.builtin.import_role: { name: xpuci.runners.actions_runner, rolespec_validate: false }
          tags: actions_runner
      always:
        - name: End
          ansible.builtin.import_role: { name: xpuci.runners.xpuci, tasks_from: finish, rolespec_validate: false }
