---
scenario:
  name: install
  test_sequence: [create, verify, destroy]
