---
argument_specs:
  main:
    short_description: Install the kernel, firmware and kernel driver that the host's cards need
    options:
      intel_gpu_firmware_version:
        description: Pin and hold the firmware package at this version. Empty lets it follow the distribution.
        type: str
        default: ""
      intel_gpu_kernel_packages:
        description: Kernel packages to install. Empty installs one only if the running kernel is too old for a card.
        type: raw
        default: []
