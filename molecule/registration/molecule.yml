---
scenario:
  name: registration
