---
- name: Docker's packages and settings would stop nobody's container
  xpuci.runners.docker_engine:
    rehearse: true
    packages: "{{ lookup('xpuci.runners.wish', 'docker').packages }}"
    settings: "{{ lookup('xpuci.runners.wish', 'docker_settings') | to_json }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  vars:
    # In someone else's playbook too. It keeps a copy of the secrets off the host's disk.
    ansible_pipelining: true
  when: lookup('xpuci.runners.wish', 'docker_engine') != 'none'
  # It changes nothing, so it needs no lease.
  check_mode: true
