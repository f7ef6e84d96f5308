---
scenario:
  name: github
