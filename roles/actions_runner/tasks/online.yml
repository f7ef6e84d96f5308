---
# For upgrade.yml and rollback.yml, which register nothing.
- name: Each runner listens for jobs
  xpuci.runners.runners_online:
  vars: { ansible_pipelining: true }
