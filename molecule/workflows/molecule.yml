---
scenario:
  name: workflows
