---
scenario:
  name: upgrade
