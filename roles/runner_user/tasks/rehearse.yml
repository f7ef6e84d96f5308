---
- name: The runners' accounts would be nobody else's
  xpuci.runners.accounts:
    rehearse: true
    wish: "{{ lookup('xpuci.runners.wish', 'accounts') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  # It changes nothing, so it needs no lease.
  check_mode: true

- name: The sudo rules would replace nobody else's
  xpuci.runners.files:
    files:
      - path: /etc/sudoers.d/xpuci
        content: "{{ lookup('xpuci.runners.wish', 'sudoers') }}"
        mode: "0440"
  when: lookup('xpuci.runners.wish', 'runner_user_sudo')
  check_mode: true
  changed_when: false
  diff: false
