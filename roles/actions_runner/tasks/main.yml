---
# Our playbooks check this at their start.
- name: No two hosts have a runner of one name  # noqa: run-once[task]
  xpuci.runners.validate:
  run_once: true
  when: _xpuci_own_playbook is not defined

- name: The runner's libraries are installed
  xpuci.runners.runner_libraries:
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: The runners are installed and registered, and those that the inventory dropped are retired
  xpuci.runners.runners: &registration
    url: "{{ actions_runner_url }}"
    name: "{{ actions_runner_name }}"
    labels: "{{ actions_runner_labels }}"
    default_labels: "{{ actions_runner_default_labels }}"
    group: "{{ actions_runner_group }}"
    ephemeral: "{{ actions_runner_ephemeral }}"
    instances: "{{ actions_runner_instances }}"
    api_token: "{{ actions_runner_api_token }}"
    registration_token: "{{ actions_runner_registration_token }}"
    app_id: "{{ actions_runner_app_id }}"
    app_private_key: "{{ actions_runner_app_private_key }}"
    replace: "{{ actions_runner_replace }}"
    take_over: "{{ actions_runner_take_over }}"
    version: "{{ actions_runner_version }}"
    sha256: "{{ actions_runner_sha256 }}"
    download_url: "{{ actions_runner_download_url }}"
    latest_release_url: "{{ actions_runner_latest_release_url }}"
    self_update: "{{ actions_runner_self_update }}"
    runner_user_name: "{{ runner_user_name | default(omit) }}"
    profile: "{{ xpuci_profile | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }

- name: Each runner listens for jobs, and one that GitHub has just turned away is registered again
  xpuci.runners.runners_online:
    <<: *registration
    may_register: true
  vars: { ansible_pipelining: true }
