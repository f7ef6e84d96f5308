---
- name: The host has reported
  xpuci.runners.inspection:
    level: "{{ lookup('xpuci.runners.wish', 'smoke_level') if _fleet_smoke | default(true) else omit }}"
    images: "{{ lookup('xpuci.runners.wish', 'images') }}"
  register: _fleet_inspection
  # A host that cannot answer gets its row in the table, and fails the next task.
  ignore_unreachable: true
  failed_when: false

- name: The fleet is healthy  # noqa: run-once[task]
  xpuci.runners.fleet_report:
  run_once: true
