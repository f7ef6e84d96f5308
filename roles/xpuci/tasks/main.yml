---
- name: The inventory is sound  # noqa: run-once[task]
  xpuci.runners.validate:
    every_host: true
  run_once: true
  tags: always
