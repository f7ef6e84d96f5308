---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: actions_runner

- name: The runner's libraries are installed
  xpuci.runners.software:
    # Some names differ from one release of a distribution to the next. Node.js needs libatomic1 from version 25.
    patterns: ["libicu[0-9]+", "libssl3(t64)?", libkrb5-3, zlib1g, libatomic1, ca-certificates, openssl]
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"

- name: The runners are installed and registered, and those that the inventory dropped are retired
  xpuci.runners.runners:
  vars:
    # In someone else's playbook too. It keeps tokens off the host's disk.
    ansible_pipelining: true

- name: The runners are online
  block:
    - name: First try
      ansible.builtin.import_tasks: online.yml
  rescue:
    # GitHub drops a runner that was offline for 14 days. Without the API, that shows only once it tries to listen.
    - name: A runner that GitHub has just turned away is registered again
      xpuci.runners.runners:
      register: _actions_runner_again
      vars:
        ansible_pipelining: true

    - name: That was the cause
      ansible.builtin.fail:
        msg: "{{ _actions_runner_units.msg }}"
      when: _actions_runner_again is not changed

    - name: Second try
      ansible.builtin.import_tasks: online.yml
