---
argument_specs:
  main:
    short_description: Install the host tool, and prove that the hardware computes correct answers
    options:
      smoke_level:
        description: >-
          `quick`, `standard` or `full`, for site.yml and verify.yml.
        type: str
        default: standard
      smoke_images:
        description: >-
          Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is rolled back.
        type: raw
        default: []
      smoke_require_amx:
        description: Fail unless AMX computes. Unset, the profile decides.
        type: bool
      smoke_kernel_timeout:
        description: Seconds after which a kernel counts as hung.
        type: int
        default: 60
      smoke_waived_checks:
        description: >-
          Ids of checks that this host's jobs do not need: any of `smoke.sycl`, `smoke.peer-copy`, `smoke.memory` and
          `smoke.speed`. They are reported as skipped, and keep no card from jobs. The basic kernel always runs: Level
          Zero on a card, and SYCL on a host without cards.
        type: raw
        default: []
