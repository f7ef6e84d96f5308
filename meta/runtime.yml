---
requires_ansible: ">=2.16.0"
plugin_routing:
  # The modules that change a host and have no action of their own.
  modules:
    accounts: &leased
      action_plugin: xpuci.runners.leased
    data_folder: *leased
    docker_engine: *leased
    files: *leased
    kernel_holds: *leased
    package_set: *leased
    removal: *leased
    runner_units: *leased
    software: *leased
