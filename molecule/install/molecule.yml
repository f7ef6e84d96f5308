---
scenario:
  name: install
  test_sequence: [destroy, create, verify, destroy]
