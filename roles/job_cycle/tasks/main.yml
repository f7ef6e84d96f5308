---
- name: Preflight has nothing against this role
  xpuci.runners.preflight:
    role: job_cycle

# site.yml does this earlier, before packages and images arrive.
- name: Data folder
  ansible.builtin.import_tasks: data_folder.yml
  when: _xpuci_own_playbook is not defined

- name: The hooks and settings are in place, and nothing restarts a runner unasked
  xpuci.runners.files:
    files:
      - path: /etc/xpuci/cycle.json
        content: "{{ lookup('xpuci.runners.wish', 'cycle_file') | string }}"
      - path: /etc/xpuci/kept-images.json
        content: "{{ {'schema': 1, 'names': lookup('xpuci.runners.wish', 'images')} | to_json | string }}"
      - path: /usr/local/lib/xpuci/job-cycle/job-started.sh
        content: "{{ lookup('ansible.builtin.file', 'job-started.sh', rstrip=false) }}"
      - path: /usr/local/lib/xpuci/job-cycle/job-completed.sh
        content: "{{ lookup('ansible.builtin.file', 'job-completed.sh', rstrip=false) }}"
      - path: /usr/local/lib/xpuci/job-cycle/bin/docker
        content: "{{ lookup('ansible.builtin.file', 'docker.py', rstrip=false) }}"
        mode: "0755"
      - path: /etc/needrestart/conf.d/xpuci.conf
        content: "{{ lookup('ansible.builtin.file', 'needrestart.conf', rstrip=false) }}"
      - path: /etc/apt/apt.conf.d/99xpuci-no-reboot
        content: "{{ lookup('ansible.builtin.file', 'no-reboot.conf', rstrip=false) }}"

- name: Each runner has its unit
  xpuci.runners.files:
    files: "{{ [_job_cycle_template] + lookup('xpuci.runners.wish', 'drop_ins') }}"
    drain_timeout: "{{ _xpuci_drain_timeout }}"
    daemon_reload: true
  vars:
    _job_cycle_template:
      path: /etc/systemd/system/xpuci-runner@.service
      content: "{{ lookup('ansible.builtin.file', 'xpuci-runner@.service', rstrip=false) }}"
