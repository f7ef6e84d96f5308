---
- name: Start the scenario's lab
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: The lab is up
      ansible.builtin.command:
        argv: ["{{ playbook_dir }}/../../scripts/lab", up, --fresh, "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}"]
      changed_when: true
