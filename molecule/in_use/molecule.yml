---
scenario:
  name: in_use
  # The tests first put the host to use, and then run site.yml themselves.
  test_sequence: [destroy, create, verify, destroy]
