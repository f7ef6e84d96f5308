---
xpuci_profile: ""
xpuci_data_folder: ""
xpuci_drain_timeout: 36000
xpuci_drain_owner: ""
xpuci_drain_reason: ""
xpuci_drain_runners: []
xpuci_resume_force: false
xpuci_allow_reboot: false
xpuci_reboot_timeout: 1800
xpuci_trial_timeout: 1200
xpuci_slowdown_limit: 20
xpuci_allow_no_rollback: false
xpuci_upgrade_batch: 2
xpuci_break_lease: false
xpuci_remove_stack: false
xpuci_apt_lock_timeout: 600
xpuci_environment: {}
xpuci_ubuntu_codename: ""
xpuci_intel_repository_url: https://repositories.intel.com/gpu/ubuntu
xpuci_intel_key_url: https://repositories.intel.com/gpu/intel-graphics.key
xpuci_intel_key_fingerprints:
  - E0258B57D9C442D5DB1855C271740E4DE392BFE3
  - "4E9EFCDEF82800256C1E7C64B02DB9BD8C321DCB"
xpuci_intel_lts_release: "2523"
