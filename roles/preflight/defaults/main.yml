---
preflight_free_gib: 20
