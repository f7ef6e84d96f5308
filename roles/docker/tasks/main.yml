---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: docker

- name: Docker can be set up without harm to others
  ansible.builtin.import_tasks: rehearse.yml
  when: _xpuci_own_playbook is not defined

- name: Docker is installed
  xpuci.runners.software:
    wish: "{{ _docker_wish }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"
  vars:
    _docker_wish: "{{ lookup('xpuci.runners.wish', 'docker') }}"
  when: _docker_wish.packages | length > 0

- name: Docker runs with log rotation, live-restore and CDI, if jobs use it
  xpuci.runners.docker_engine:
    is_used: "{{ lookup('xpuci.runners.wish', 'docker_engine') != 'none' }}"
    settings: "{{ lookup('xpuci.runners.wish', 'docker_settings') | to_json }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  vars:
    # In someone else's playbook too. It keeps a copy of the secrets off the host's disk.
    ansible_pipelining: true
