---
argument_specs:
  main:
    short_description: Refuse a host that cannot become what the inventory says, before anything changes
    options:
      preflight_gpu_count:
        description: >-
          The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile gives a least
          number.
        type: int
      preflight_gpu_family:
        description: >-
          The family that the cards must be of. Unset, the profile decides.
        type: str
        choices: [null, "", any, battlemage, alchemist, flex, max]
      preflight_free_gib:
        description: GiB that /opt and /var/lib, or `xpuci_data_folder` in its place, must have free for a first run.
        type: int
        default: 20
