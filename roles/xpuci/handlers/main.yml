---
# For roles that are used in someone else's playbook. Ours resume the runners even after a failure.
- name: Resume the runners
  xpuci.runners.drain:
    state: resumed
    owner: ansible
  when: _xpuci_own_playbook is not defined
