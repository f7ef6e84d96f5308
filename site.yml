---
- name: Set up the runners
  ansible.builtin.import_playbook: playbooks/site.yml
