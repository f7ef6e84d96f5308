---
argument_specs:
  main:
    short_description: Install the kernel, firmware and kernel driver that the host's cards need
    options:
      intel_gpu_firmware_version:
        description: Pin and hold the firmware package at this version. Empty lets it follow the distribution.
        type: str
        default: ""
      intel_gpu_firmware_files:
        description: >-
          Up to 16 firmware files that take the place of the distribution's.
        type: list
        elements: dict
        options:
          name:
            description: The file's name below /lib/firmware, such as `xe/bmg_guc_70.bin`.
            type: str
            required: true
          url:
            description: Where it is downloaded from.
            type: str
            required: true
          sha256:
            description: The SHA-256 of the file.
            type: str
            required: true
      intel_gpu_kernel_packages:
        description: Kernel packages to install. Empty installs one only if no installed kernel has the cards' driver.
        type: list
        elements: str
      intel_gpu_dkms_kernel_ceiling:
        description: The newest kernel that Intel's DKMS driver for Max and Flex is made for. Write it in quotes.
        type: str
        default: "6.11"
      intel_gpu_dkms_key_trusted:
        description: Under Secure Boot, DKMS signs with a key of your own that the host trusts, so do not look for one.
        type: bool
        default: false
