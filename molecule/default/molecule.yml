---
scenario:
  name: default
  test_sequence: [create, check, converge, idempotence, verify, destroy]
