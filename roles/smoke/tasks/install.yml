---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: smoke

- name: The host tool is installed
  xpuci.runners.host_tool:

- name: The host knows its cards and who has which
  xpuci.runners.files:
    files:
      - path: /etc/xpuci/host.json
        content: "{{ lookup('xpuci.runners.wish', 'host_file') | string }}"
      - path: /etc/xpuci/environments.json
        secret: "{{ lookup('xpuci.runners.wish', 'environments_file') | string }}"
        mode: "0600"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  vars:
    # In someone else's playbook too. It keeps a copy of the secrets off the host's disk.
    ansible_pipelining: true

- name: A copy of that record is kept, so that damage to one file hides no lost card
  xpuci.runners.files:
    files:
      - path: /var/lib/xpuci/host-copy.json
        content: "{{ lookup('xpuci.runners.wish', 'host_file') | string }}"
  when: _xpuci_probe.host.spare != lookup('xpuci.runners.wish', 'host').config
