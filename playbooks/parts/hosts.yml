---
- name: Check the inventory
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The inventory has hosts
      ansible.builtin.fail:
        msg: The inventory has no host in the group `runners`. Add one to inventory/hosts.yml, or name yours with -i.
      when: groups.runners | default([]) | length == 0
      tags: [always, validate]
