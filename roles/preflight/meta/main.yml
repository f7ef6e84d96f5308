---
dependencies:
  - role: xpuci.runners.xpuci
