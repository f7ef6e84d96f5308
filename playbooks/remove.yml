---
- name: Check the inventory
  ansible.builtin.import_playbook: parts/hosts.yml

- name: Remove the runners
  hosts: runners
  gather_facts: false
  become: true
  environment: "{{ xpuci_environment | default({}) }}"
  vars:
    # Also without our ansible.cfg. It keeps tokens off the host's disk.
    ansible_pipelining: true
    ansible_become_method: "{{ lookup('xpuci.runners.become_method') }}"
    _xpuci_own_playbook: true
  tasks:
    - name: The hosts are named  # noqa: run-once[task]
      ansible.builtin.fail:
        msg: >-
          Name the hosts to remove, as in `--limit {{ inventory_hostname }}`, or the whole fleet with `--limit runners`.
          Nothing was changed.
      when: not _xpuci_only_validate and not lookup('xpuci.runners.limit_names_hosts')
      run_once: true
      tags: always

    - name: Inventory
      ansible.builtin.import_role:
        name: xpuci.runners.xpuci
        tasks_from: validate
        rolespec_validate: false

    - name: No other run is changing the host
      xpuci.runners.lease:
        held: true
      when: not _xpuci_only_validate
      tags: always

    - name: Remove
      block:
        - name: The runners are drained, deregistered and gone
          xpuci.runners.runners:
            state: absent
          register: _xpuci_retired

        - name: What xpuci replaced is back, the job cycle is gone, and the stack on request
          xpuci.runners.removal:
            stack: "{{ lookup('xpuci.runners.wish', 'xpuci_remove_stack') }}"
            huggingface_token: "{{ runner_user_huggingface_token | default('') }}"
            drain_timeout: "{{ _xpuci_drain_timeout }}"
            apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"
          register: _xpuci_removal

        - name: Summary
          ansible.builtin.debug:
            msg:
              removed: "{{ _xpuci_retired.removed + _xpuci_removal.report.removed }}"
              restored: "{{ _xpuci_removal.report.restored }}"
              left: "{{ _xpuci_retired.left + _xpuci_removal.report.left }}"
      always:
        - name: The run's own drain is lifted, and the host is free for other runs
          xpuci.runners.lease:
            held: false
          when: not _xpuci_only_validate
          tags: always
