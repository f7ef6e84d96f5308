---
- name: The runners and the job cycle are gone, the stack on request, and what xpuci replaced is back
  xpuci.runners.removal:
    remove_stack: "{{ xpuci_remove_stack }}"
    actions_runner_api_token: "{{ actions_runner_api_token | default(omit) }}"
    actions_runner_app_id: "{{ actions_runner_app_id | default(omit) }}"
    actions_runner_app_private_key: "{{ actions_runner_app_private_key | default(omit) }}"
    runner_user_huggingface_token: "{{ runner_user_huggingface_token | default(omit) }}"
    drain_timeout: "{{ xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ xpuci_apt_lock_timeout }}"
    break_lease: "{{ xpuci_break_lease }}"
  register: _xpuci_removal
  vars: { ansible_pipelining: true }
