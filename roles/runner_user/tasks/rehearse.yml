---
- name: The runners' accounts would be nobody else's
  xpuci.runners.accounts:
    rehearse: true
    wish: "{{ lookup('xpuci.runners.wish', 'accounts') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  # It changes nothing, so it needs no lease.
  check_mode: true
