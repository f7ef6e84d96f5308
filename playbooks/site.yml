---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Set up the runners
  hosts: runners
  gather_facts: false
  become: true
  environment: "{{ xpuci_environment | default({}) }}"
  vars:
    # Also without our ansible.cfg. It keeps tokens off the host's disk.
    ansible_pipelining: true
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
    _xpuci_registers: true
    _xpuci_only_preflight: "{{ ansible_run_tags | list == ['preflight'] }}"
  tasks:
    # Ansible forks once for each host and task, which takes minutes for a large fleet. One task takes seconds.
    - name: Only validation
      when: _xpuci_only_validate
      tags: [never, validate]
      block:
        - name: The inventory is sound  # noqa: run-once[task]
          xpuci.runners.validate:
            fleet: true
            registers: true
          run_once: true
        - name: Nothing else was asked for
          ansible.builtin.meta: end_play

    - name: Preflight
      ansible.builtin.import_role:
        name: xpuci.runners.preflight
        rolespec_validate: false
      # Its verdict holds whichever roles are chosen. `--tags preflight` chooses none.
      tags: always

    - name: Preflight was not skipped
      ansible.builtin.fail:
        msg: Preflight and the lease have the tag `always`, so do not skip the tag `always`. Nothing was changed.
      when: "'always' in ansible_skip_tags"
      tags: [preflight, data_folder, intel_gpu, level_zero, oneapi, docker, runner_user, smoke, job_cycle, actions_runner]

    - name: The credential works for new runners, and their names are free
      xpuci.runners.runners:
        rehearse: true
      when:
        - not ansible_check_mode
        - _xpuci_probe.host.is_copy or _xpuci_probe.host.registered | sort != lookup('xpuci.runners.wish', 'runner_names') | sort
      tags: actions_runner

    - name: Docker can be set up without harm to others
      ansible.builtin.import_role:
        name: xpuci.runners.docker
        tasks_from: rehearse
        rolespec_validate: false
      tags: [preflight, docker]

    - name: The accounts can be set up without harm to others
      ansible.builtin.import_role:
        name: xpuci.runners.runner_user
        tasks_from: rehearse
        rolespec_validate: false
      tags: [preflight, runner_user]

    - name: No other run is changing the host
      xpuci.runners.lease:
        held: true
      when: not _xpuci_only_preflight
      tags: always

    - name: Provision
      when: not _xpuci_only_preflight
      block:
        - name: A copied disk forgets the machine that it came from
          xpuci.runners.runners:
            only_forget_original: true
          when: _xpuci_probe.host.is_copy
          tags: [smoke, actions_runner]
        - name: Data folder
          ansible.builtin.import_role:
            name: xpuci.runners.job_cycle
            tasks_from: data_folder
            rolespec_validate: false
          tags: [data_folder, intel_gpu, level_zero, oneapi, docker, runner_user, smoke, job_cycle, actions_runner]
        - name: Kernel side
          ansible.builtin.import_role:
            name: xpuci.runners.intel_gpu
            rolespec_validate: false
          tags: intel_gpu
        - name: Driver set
          ansible.builtin.import_role:
            name: xpuci.runners.level_zero
            rolespec_validate: false
          tags: level_zero
        - name: Compiler
          ansible.builtin.import_role:
            name: xpuci.runners.oneapi
            rolespec_validate: false
          tags: oneapi
        - name: Docker
          ansible.builtin.import_role:
            name: xpuci.runners.docker
            rolespec_validate: false
          tags: docker
        - name: Accounts
          ansible.builtin.import_role:
            name: xpuci.runners.runner_user
            rolespec_validate: false
          tags: runner_user
        - name: Data folder, for a new engine and new homes
          ansible.builtin.import_role:
            name: xpuci.runners.job_cycle
            tasks_from: data_folder
            rolespec_validate: false
          tags: [docker, runner_user]
        - name: Host tool
          ansible.builtin.import_role:
            name: xpuci.runners.smoke
            tasks_from: install
            rolespec_validate: false
          tags: smoke
        - name: Install what was staged
          ansible.builtin.import_role:
            name: xpuci.runners.xpuci
            tasks_from: apply
            rolespec_validate: false
          tags: [intel_gpu, level_zero, oneapi]
          vars:
            _xpuci_plans:
              intel_gpu: "{{ _intel_gpu_staged.plan | default(omit) }}"
              level_zero: "{{ _level_zero_staged.plan | default(omit) }}"
              oneapi: "{{ _oneapi_staged.plan | default(omit) }}"
        - name: Smoke check
          ansible.builtin.import_role:
            name: xpuci.runners.smoke
            tasks_from: check
            rolespec_validate: false
          tags: smoke
        - name: Job cycle
          ansible.builtin.import_role:
            name: xpuci.runners.job_cycle
            rolespec_validate: false
          tags: job_cycle
        - name: Runners
          ansible.builtin.import_role:
            name: xpuci.runners.actions_runner
            rolespec_validate: false
          tags: actions_runner
      always:
        - name: The run's own drain is lifted, and the host is free for other runs
          xpuci.runners.lease:
            held: false
          tags: always
