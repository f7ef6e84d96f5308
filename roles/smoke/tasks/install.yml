---
- name: The host tool is installed
  xpuci.runners.host_tool:

- name: The host knows its cards and who has which
  xpuci.runners.files:
    files:
      - path: /etc/xpuci/host.json
        content: "{{ lookup('xpuci.runners.wish', 'host_file') | string }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  notify: Resume the runners
