---
# Remove the # from a host, and give it your address and URL. docs/variables.md lists every setting.
runners:
  hosts:
    # xpu-01:
    #   ansible_host: 192.0.2.11
    #   xpuci_profile: mooncake-xpu
    #   actions_runner_url: https://github.com/OWNER/REPOSITORY

    # bmg-01:
    #   ansible_host: 192.0.2.12
    #   xpuci_profile: sglang-bmg
    #   actions_runner_url: https://github.com/OWNER/REPOSITORY
    #   xpuci_allow_reboot: true

    # gnr-01:
    #   ansible_host: 192.0.2.13
    #   xpuci_profile: xeon-gnr
    #   actions_runner_url: https://github.com/OWNER
    #   actions_runner_labels: nightly, large
