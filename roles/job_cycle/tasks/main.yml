---
# site.yml does this earlier, before packages and images arrive.
- name: Data folder
  ansible.builtin.import_tasks: data_folder.yml
  when: _xpuci_own_playbook is not defined

# The scripts are in files/.
- name: The hooks and settings are in place, and nothing restarts a runner unasked
  xpuci.runners.job_hooks:
    idle_check_seconds: "{{ job_cycle_idle_check_seconds }}"
    stop_grace_seconds: "{{ job_cycle_stop_grace_seconds }}"
    prune_above_percent: "{{ job_cycle_prune_above_percent }}"
    min_free_gib: "{{ job_cycle_min_free_gib }}"
    caches: "{{ job_cycle_caches }}"
    reset_cards: "{{ job_cycle_reset_cards }}"
    path: "{{ job_cycle_path }}"
    started_hooks: "{{ job_cycle_started_hooks }}"
    completed_hooks: "{{ job_cycle_completed_hooks }}"
    policy: "{{ job_cycle_policy }}"
    smoke_images: "{{ smoke_images | default(omit) }}"
  vars: { ansible_pipelining: true }

# From templates/.
- name: Each runner has its unit
  xpuci.runners.runner_units:
    actions_runner_name: "{{ actions_runner_name | default(omit) }}"
    actions_runner_instances: "{{ actions_runner_instances | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout | default(omit) }}"
  vars: { ansible_pipelining: true }
