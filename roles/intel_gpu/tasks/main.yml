---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: intel_gpu

- name: Kernel, firmware and kernel driver are fetched and verified
  xpuci.runners.package_set:
    role: intel_gpu
    wish: "{{ lookup('xpuci.runners.wish', 'intel_gpu') }}"
    replace_existing: "{{ lookup('xpuci.runners.wish', 'level_zero_replace_existing') }}"
    allow_no_rollback: "{{ lookup('xpuci.runners.wish', 'xpuci_allow_no_rollback') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"
  register: _intel_gpu_staged

- name: The kernel is held where Intel's DKMS driver depends on it
  xpuci.runners.kernel_holds:
    held: "{{ lookup('xpuci.runners.wish', 'holds_kernel') }}"
    apt_lock_timeout: "{{ _xpuci_apt_lock_timeout }}"

# Our playbooks install what all roles have staged in one step, so that it is proven or undone as a whole.
- name: Kernel, firmware and kernel driver are installed
  ansible.builtin.include_role:
    name: xpuci.runners.xpuci
    tasks_from: apply
  vars:
    _xpuci_plans:
      intel_gpu: "{{ _intel_gpu_staged.plan }}"
  when: _xpuci_own_playbook is not defined
