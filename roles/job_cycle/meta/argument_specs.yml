---
argument_specs:
  main:
    short_description: Install the unit and hooks that check the hardware and clean up around each job
    options:
      job_cycle_idle_check_seconds:
        description: How often an idle runner checks its hardware.
        type: int
        default: 300
      job_cycle_stop_grace_seconds:
        description: How long a job's leftover processes and containers get to end by themselves.
        type: int
        default: 20
      job_cycle_prune_above_percent:
        description: >-
          Above this disk use, unused images and old cache entries that jobs brought are removed while no job runs.
          Images in `smoke_images` or labelled `xpuci.keep` stay, and so does everyone else's.
        type: int
        default: 65
      job_cycle_min_free_gib:
        description: With less free disk than this, a runner stays offline.
        type: int
        default: 10
      job_cycle_caches:
        description: Folders in a runner's home whose entries may be removed, least recently used first.
        type: list
        elements: str
        default:
          - .cache/huggingface/hub
          - .cache/pip
          - .cache/uv
          - .cache/ccache
      job_cycle_reset_cards:
        description: >-
          Reset a card that fails its check, up to three times, when no job runs on the host. Its crash dump is kept.
        type: bool
        default: false
      job_cycle_path:
        description: Folders to put at the front of the jobs' PATH.
        type: list
        elements: str
      job_cycle_started_hooks:
        description: >-
          Your own programs on the host, run as the runner's user before each job. If one fails, no step runs.
        type: list
        elements: str
      job_cycle_completed_hooks:
        description: Your own programs, run after each job. If one fails, so does the job.
        type: list
        elements: str
      job_cycle_policy:
        description: >-
          Which jobs may run. Empty admits the repository's own jobs, and refuses those of forks. `{forks: true}` admits
          every job.
        type: dict
        default: {}
        options:
          repositories:
            description: Repositories, as `owner/name` or `owner/*`. Empty admits all.
            type: list
            elements: str
          events:
            description: Events, such as `push`. Empty admits all.
            type: list
            elements: str
          workflows:
            description: Workflow files, as `ci.yml` or `ci.yml@refs/heads/main`. Empty admits all.
            type: list
            elements: str
          forks:
            description: Whether jobs from forks may run.
            type: bool
            default: false
