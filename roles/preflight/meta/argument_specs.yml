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
          `any`, `battlemage`, `alchemist`, `flex` or `max`. Unset, the profile decides.
        type: str
      preflight_free_gib:
        description: GiB that /opt and /var/lib, or `xpuci_data_folder` in its place, must have free for a first run.
        type: int
        default: 20
