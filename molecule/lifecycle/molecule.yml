---
scenario:
  name: lifecycle
