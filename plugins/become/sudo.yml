---
DOCUMENTATION:
  name: sudo
  short_description: Ansible's sudo plugin, taught the words of sudo-rs
  description:
    - sudo-rs is the sudo of Ubuntu 26.04. ansible-core before 2.21.6 does not recognise its password prompt, and times
      out. This plugin knows that prompt, and its messages for a wrong or a missing password.
    - It has every setting of P(ansible.builtin.sudo#become), under the same names, and works with the classic sudo too.
    - This collection's playbooks choose it through P(xpuci.runners.become_method#lookup).
  author: The xpuci maintainers (!UNKNOWN)

EXAMPLES: |
  - name: Set up Docker on Ubuntu 26.04
    hosts: runners
    become: true
    become_method: xpuci.runners.sudo
    roles: [xpuci.runners.docker]
