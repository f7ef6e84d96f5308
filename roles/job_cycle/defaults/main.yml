---
job_cycle_idle_check_seconds: 300
job_cycle_stop_grace_seconds: 20
job_cycle_prune_above_percent: 65
job_cycle_min_free_gib: 10
job_cycle_caches:
  - .cache/huggingface/hub
  - .cache/pip
  - .cache/uv
  - .cache/ccache
job_cycle_reset_cards: false
job_cycle_path: []
job_cycle_started_hooks: []
job_cycle_completed_hooks: []
job_cycle_policy: {}
