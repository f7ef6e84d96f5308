---
argument_specs:
  main:
    short_description: Check the inventory, and hold the variables that all roles share
    options:
      xpuci_profile:
        description: >-
          The kind of host. It supplies labels and defaults, and any role's variable overrides it.
        type: str
        choices: ["", mooncake-xpu, sglang-bmg, xeon-gnr]
        default: ""
      xpuci_data_folder:
        description: >-
          A folder on another disk for work folders, caches and images. What is there already moves with them.
        type: str
        default: ""
      xpuci_drain_timeout:
        description: Seconds to wait for running jobs before a change. After that the play fails, and the jobs go on.
        type: int
        default: 36000
      xpuci_drain_owner:
        description: Whose drain drain.yml sets and resume.yml lifts. Empty means the user on the controller.
        type: str
        default: ""
      xpuci_drain_reason:
        description: Why drain.yml drains. `xpuci status` shows it.
        type: str
        default: ""
      xpuci_drain_runners:
        description: The runners that drain.yml and resume.yml act on. Empty means all of each host.
        type: list
        elements: str
      xpuci_resume_force:
        description: Let resume.yml lift other people's drains too.
        type: bool
        default: false
      xpuci_allow_reboot:
        description: >-
          Reboot when a kernel, a kernel driver or firmware needs it. Otherwise the play stops and says that one is
          owed.
        type: bool
        default: false
      xpuci_reboot_timeout:
        description: Seconds that a reboot may take.
        type: int
        default: 1800
      xpuci_trial_timeout:
        description: >-
          Seconds after its boot, from 60 to 86400, for which a kernel on trial waits for a playbook to judge it. The
          host then reboots into the old kernel.
        type: int
        default: 1200
      xpuci_slowdown_limit:
        description: >-
          An upgrade is rolled back if a speed falls by more than this many percent, beyond the spread of its
          measurements.
        type: int
        default: 20
      xpuci_allow_no_rollback:
        description: Upgrade although the files of what is replaced can no longer be had.
        type: bool
        default: false
      xpuci_upgrade_batch:
        description: How many hosts upgrade.yml changes at once, after the canary.
        type: int
        default: 2
      xpuci_break_lease:
        description: Go ahead although another controller's run holds the host. Use it only when that run is dead.
        type: bool
        default: false
      xpuci_remove_stack:
        description: >-
          Let remove.yml also take off the driver set, the compiler, the host tool and all of xpuci's state.
        type: bool
        default: false
      xpuci_apt_lock_timeout:
        description: Seconds to wait while another program holds apt's lock.
        type: int
        default: 600
      xpuci_environment:
        description: Environment of xpuci's tasks on the host, such as `https_proxy` for downloads. It is on no command line.
        type: dict
        default: {}
      xpuci_ubuntu_codename:
        description: >-
          The Ubuntu release whose packages come from Intel's repository and the PPA. Empty means the host's own.
        type: str
        default: ""
      xpuci_intel_repository_url:
        description: Intel's apt repository for GPUs, which has the OMIX and LTS lines.
        type: str
        default: https://repositories.intel.com/gpu/ubuntu
      xpuci_intel_key_url:
        description: That repository's signing key.
        type: str
        default: https://repositories.intel.com/gpu/intel-graphics.key
      xpuci_intel_key_fingerprints:
        description: The keys in that file to trust.
        type: list
        elements: str
        default:
          - E0258B57D9C442D5DB1855C271740E4DE392BFE3
          - "4E9EFCDEF82800256C1E7C64B02DB9BD8C321DCB"
      xpuci_intel_lts_release:
        description: The LTS line for Max and Flex cards.
        type: str
        default: "2523"
