---
# For upgrade.yml and rollback.yml, which register nothing.
- name: Each runner listens for jobs
  xpuci.runners.runners_online:
