---
scenario:
  name: routes
