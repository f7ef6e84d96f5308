---
- name: No two hosts have a runner of one name  # noqa: run-once[task]
  xpuci.runners.validate:
    fleet: true
  run_once: true
  tags: always

- name: The host's variables are sound
  xpuci.runners.validate:
    registers: "{{ _xpuci_registers | default(false) }}"
  tags: always
