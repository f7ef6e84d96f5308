---
- name: Docker is installed
  xpuci.runners.docker_packages:
    engine: "{{ docker_engine }}"
    version: "{{ docker_version }}"
    live_restore: "{{ docker_live_restore | default(omit) }}"
    daemon_options: "{{ docker_daemon_options }}"
    repository_url: "{{ docker_repository_url }}"
    key_url: "{{ docker_key_url }}"
    key_fingerprints: "{{ docker_key_fingerprints }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: Docker runs with log rotation, live-restore and CDI, if jobs use it
  xpuci.runners.docker_settings:
    engine: "{{ docker_engine }}"
    live_restore: "{{ docker_live_restore | default(omit) }}"
    daemon_options: "{{ docker_daemon_options }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
