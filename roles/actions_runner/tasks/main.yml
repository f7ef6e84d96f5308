---
- name: The runner's libraries are installed
  xpuci.runners.software:
    # Their names differ from one release of a distribution to the next.
    patterns: ["libicu[0-9]+", "libssl3(t64)?", libkrb5-3, zlib1g, ca-certificates, openssl]
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"

- name: The runners are installed and registered, and those that the inventory dropped are retired
  xpuci.runners.runners:

- name: The runners are online
  ansible.builtin.import_tasks: online.yml
