---
- name: The reboot has the admin's consent
  ansible.builtin.fail:
    msg: >-
      A reboot is owed: {{ _xpuci_stack.outcome.message }}. The host takes no jobs until then.
      Reboot it and run the playbook again, or run it with `-e xpuci_allow_reboot=true`.
  when: not lookup('xpuci.runners.wish', 'xpuci_allow_reboot')

- name: The host has rebooted
  ansible.builtin.reboot:
    reboot_timeout: "{{ lookup('xpuci.runners.wish', 'xpuci_reboot_timeout') }}"

# A rollback may need a second reboot.
- name: The change has its verdict
  ansible.builtin.import_tasks: apply.yml
  vars:
    _xpuci_step: advance
