---
# In someone else's playbook, each task lifts its own drain. So there is nothing left for this handler to do.
- name: Resume the runners
  ansible.builtin.meta: noop
