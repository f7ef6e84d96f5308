---
- name: The host has reported
  xpuci.runners.inspection:
    smoke: "{{ _fleet_smoke | default(true) }}"
    smoke_level: "{{ smoke_level | default(omit) }}"
    smoke_images: "{{ smoke_images | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: The fleet is healthy  # noqa: run-once[task]
  xpuci.runners.fleet_report:
    report_folder: "{{ fleet_report_folder }}"
  run_once: true
