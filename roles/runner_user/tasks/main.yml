---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: runner_user

- name: The tools that jobs expect are installed
  xpuci.runners.software:
    wish: "{{ lookup('xpuci.runners.wish', 'tools') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"

- name: Each runner has its account and groups
  xpuci.runners.accounts:
    wish: "{{ lookup('xpuci.runners.wish', 'accounts') }}"
    huggingface_token: "{{ runner_user_huggingface_token }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
  vars:
    # In someone else's playbook too. It keeps a copy of the token off the host's disk.
    ansible_pipelining: true

- name: Jobs have sudo only on request
  xpuci.runners.files:
    files:
      - path: /etc/sudoers.d/xpuci
        content: "{{ lookup('xpuci.runners.wish', 'sudoers') or omit }}"
        mode: "0440"
        validate: [visudo, --check, --file]
    drain_timeout: "{{ _xpuci_drain_timeout }}"
