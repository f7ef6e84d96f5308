---
scenario:
  name: default
  test_sequence: [destroy, create, check, converge, idempotence, verify, destroy]
