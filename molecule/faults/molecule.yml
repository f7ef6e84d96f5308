---
scenario:
  name: faults
