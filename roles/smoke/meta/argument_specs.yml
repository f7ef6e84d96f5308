---
argument_specs:
  main:
    short_description: Install the host tool, and prove that the hardware computes correct answers
    options:
      smoke_level:
        description: >-
          How thorough site.yml and verify.yml are.
        type: str
        choices: ["", quick, standard, full]
        default: standard
      smoke_images:
        description: >-
          Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is rolled back.
        type: list
        elements: str
      smoke_require_amx:
        description: Fail unless AMX computes. Unset, the profile decides.
        type: bool
      smoke_kernel_timeout:
        description: Seconds after which a kernel counts as hung.
        type: int
        default: 60
      smoke_waived_checks:
        description: >-
          Ids of checks that this host's jobs do not need. They are reported as skipped, and keep no card from jobs.
          The basic kernel always runs: Level Zero on a card, and SYCL on a host without cards.
        type: list
        elements: str
        choices: [smoke.peer-copy, smoke.sycl, smoke.memory, smoke.speed]
