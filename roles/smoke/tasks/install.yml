---
- name: The host tool is installed
  xpuci.runners.host_tool:
  vars: { ansible_pipelining: true }

- name: The host knows its cards and who has which
  xpuci.runners.host_files:
    require_amx: "{{ smoke_require_amx | default(omit) }}"
    kernel_timeout: "{{ smoke_kernel_timeout }}"
    waived_checks: "{{ smoke_waived_checks }}"
    actions_runner_name: "{{ actions_runner_name | default(omit) }}"
    actions_runner_instances: "{{ actions_runner_instances | default(omit) }}"
    runner_user_name: "{{ runner_user_name | default(omit) }}"
    actions_runner_environment: "{{ actions_runner_environment | default(omit) }}"
    docker_engine: "{{ docker_engine | default(omit) }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    preflight_gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
