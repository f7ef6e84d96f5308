---
requires_ansible: ">=2.16.0"
plugin_routing:
  # The modules that share an action.
  modules:
    accounts: { action_plugin: xpuci.runners.step }
    data_folder: { action_plugin: xpuci.runners.step }
    data_folder_additions: { action_plugin: xpuci.runners.step }
    docker_packages: { action_plugin: xpuci.runners.step }
    docker_settings: { action_plugin: xpuci.runners.step }
    forget_original: { action_plugin: xpuci.runners.step }
    host_files: { action_plugin: xpuci.runners.step }
    host_tool: { action_plugin: xpuci.runners.step }
    job_hooks: { action_plugin: xpuci.runners.step }
    job_packages: { action_plugin: xpuci.runners.step }
    kernel_holds: { action_plugin: xpuci.runners.step }
    oneapi_script: { action_plugin: xpuci.runners.step }
    runner_libraries: { action_plugin: xpuci.runners.step }
    runner_units: { action_plugin: xpuci.runners.step }
    sudoers: { action_plugin: xpuci.runners.step }
    kernel_packages: { action_plugin: xpuci.runners.packages_step }
    level_zero_packages: { action_plugin: xpuci.runners.packages_step }
    oneapi_packages: { action_plugin: xpuci.runners.packages_step }
