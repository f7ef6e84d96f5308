---
- name: The tools that jobs expect, and the runner's libraries, are installed
  xpuci.runners.job_packages:
    packages: "{{ runner_user_packages }}"
    sudo: "{{ runner_user_sudo }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: Each runner has its account and groups
  xpuci.runners.accounts:
    name: "{{ runner_user_name | default(omit) }}"
    uid: "{{ runner_user_uid | default(omit) }}"
    groups: "{{ runner_user_groups }}"
    render_gid: "{{ runner_user_render_gid | default(omit) }}"
    huggingface: "{{ runner_user_huggingface | default(omit) }}"
    huggingface_token: "{{ runner_user_huggingface_token }}"
    actions_runner_name: "{{ actions_runner_name | default(omit) }}"
    actions_runner_instances: "{{ actions_runner_instances | default(omit) }}"
    docker_engine: "{{ docker_engine | default(omit) }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    preflight_gpu_count: "{{ preflight_gpu_count | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

# From templates/sudoers.j2.
- name: Jobs have sudo only on request
  xpuci.runners.sudoers:
    sudo: "{{ runner_user_sudo }}"
    name: "{{ runner_user_name | default(omit) }}"
    actions_runner_name: "{{ actions_runner_name | default(omit) }}"
    actions_runner_instances: "{{ actions_runner_instances | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
