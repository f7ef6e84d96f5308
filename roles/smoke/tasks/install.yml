---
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
  notify: Resume the runners
