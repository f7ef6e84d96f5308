"""Generated from roles/*/tasks and roles/*/meta/argument_specs.yml by scripts/task_options.py. Edit those."""


class ModuleDocFragment:
    ACCOUNTS = r"""
options:
  name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  uid:
    description:
    - That account's numeric id. Unset, the host picks one. Only xpuci's own accounts are renumbered.
    - Stands for C(runner_user_uid).
    type: int
  groups:
    description:
    - Existing groups to add to C(render), C(video) and C(docker). The account leaves a group
      that you drop.
    - Stands for C(runner_user_groups).
    type: list
    elements: str
  render_gid:
    description:
    - Give the C(render) group this id, unless another group has it. 0 leaves it alone. Unset,
      an existing group keeps its own id or gets it back, and a new one gets the profile's.
    - Stands for C(runner_user_render_gid).
    type: int
  huggingface:
    description:
    - Create C(~/huggingface_token.txt) and C(~/.cache/huggingface). Unset, the profile decides.
      C(false), with no token given, takes back the token that xpuci wrote.
    - Stands for C(runner_user_huggingface).
    type: bool
  huggingface_token:
    description:
    - The token for that file. Every job can read it. Empty keeps what the file has.
    - Stands for C(runner_user_huggingface_token).
    type: str
  actions_runner_name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  actions_runner_instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  docker_engine:
    description:
    - C(auto) keeps an engine that is there, and otherwise installs Docker CE.
    - Stands for C(docker_engine).
    type: str
    choices:
    - ''
    - auto
    - ce
    - distro
    - existing
    - none
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  preflight_gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    DATA_FOLDER = r"""
options:
  data_folder:
    description:
    - A folder on another disk for work folders, caches and images. What is there already moves
      with them.
    - Stands for C(xpuci_data_folder).
    type: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    DATA_FOLDER_ADDITIONS = r"""
options:
  data_folder:
    description:
    - A folder on another disk for work folders, caches and images. What is there already moves
      with them.
    - Stands for C(xpuci_data_folder).
    type: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    DOCKER_PACKAGES = r"""
options:
  engine:
    description:
    - C(auto) keeps an engine that is there, and otherwise installs Docker CE.
    - Stands for C(docker_engine).
    type: str
    choices:
    - ''
    - auto
    - ce
    - distro
    - existing
    - none
  version:
    description:
    - The engine's version, or its first numbers. Empty leaves an installed one as it is.
    - Stands for C(docker_version).
    type: str
  live_restore:
    description:
    - Keep containers running while the engine restarts. Unset, it is switched on unless daemon.json
      has a value or the host is a swarm node.
    - Stands for C(docker_live_restore).
    type: bool
  daemon_options:
    description:
    - Settings for daemon.json, such as C(registry-mirrors). They win over what the file has.
      A key that you drop gets its earlier value again.
    - Stands for C(docker_daemon_options).
    type: dict
  repository_url:
    description:
    - A mirror of Docker's apt repository. Empty means Docker's own for the host's distribution.
    - Stands for C(docker_repository_url).
    type: str
  key_url:
    description:
    - That repository's signing key. Empty means C(gpg) below the repository.
    - Stands for C(docker_key_url).
    type: str
  key_fingerprints:
    description:
    - The keys in that file to trust.
    - Stands for C(docker_key_fingerprints).
    type: list
    elements: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    DOCKER_SETTINGS = r"""
options:
  engine:
    description:
    - C(auto) keeps an engine that is there, and otherwise installs Docker CE.
    - Stands for C(docker_engine).
    type: str
    choices:
    - ''
    - auto
    - ce
    - distro
    - existing
    - none
  live_restore:
    description:
    - Keep containers running while the engine restarts. Unset, it is switched on unless daemon.json
      has a value or the host is a swarm node.
    - Stands for C(docker_live_restore).
    type: bool
  daemon_options:
    description:
    - Settings for daemon.json, such as C(registry-mirrors). They win over what the file has.
      A key that you drop gets its earlier value again.
    - Stands for C(docker_daemon_options).
    type: dict
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    DRAIN = r"""
options:
  drain_owner:
    description:
    - Whose drain drain.yml sets and resume.yml lifts. Empty means the user on the controller.
    - Stands for C(xpuci_drain_owner).
    type: str
  drain_reason:
    description:
    - Why drain.yml drains. C(xpuci status) shows it.
    - Stands for C(xpuci_drain_reason).
    type: str
  drain_runners:
    description:
    - The runners that drain.yml and resume.yml act on. Empty means all of each host.
    - Stands for C(xpuci_drain_runners).
    type: list
    elements: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    FLEET_REPORT = r"""
options:
  report_folder:
    description:
    - Where fleet.json and fleet.html are written, on the controller.
    - Stands for C(fleet_report_folder).
    type: str
"""

    FORGET_ORIGINAL = r"""
options:
  url:
    description:
    - The repository, organisation or enterprise whose jobs the runner takes. Paste its address.
    - Stands for C(actions_runner_url).
    type: str
  name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  labels:
    description:
    - Labels added to the profile's, as a list or as C(a, b).
    - Stands for C(actions_runner_labels).
    type: list
    elements: str
  default_labels:
    description:
    - Whether the runner also has C(self-hosted), C(Linux) and C(X64).
    - Stands for C(actions_runner_default_labels).
    type: bool
  group:
    description:
    - An existing runner group of the organisation or enterprise. Empty leaves it to GitHub.
    - Stands for C(actions_runner_group).
    type: str
  ephemeral:
    description:
    - Give each job a new identity and a clean runner folder. The API token or the App's key
      is then kept on the host, readable by root only.
    - Stands for C(actions_runner_ephemeral).
    type: bool
  instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  api_token:
    description:
    - A personal access token that may manage the runners. It stays on the controller. If the
      inventory gives no credential, C($GITHUB_TOKEN) is used.
    - Stands for C(actions_runner_api_token).
    type: str
  registration_token:
    description:
    - The one-hour token from GitHub's "New self-hosted runner" page, for those who have no
      other. If the inventory gives no credential, C($RUNNER_REGISTRATION_TOKEN) is used, and
      before C($GITHUB_TOKEN).
    - Stands for C(actions_runner_registration_token).
    type: str
  app_id:
    description:
    - The App ID or client ID of a GitHub App that may manage the runners. It is used before
      a token.
    - Stands for C(actions_runner_app_id).
    type: str
  app_private_key:
    description:
    - The text of that App's private key. It stays on the controller.
    - Stands for C(actions_runner_app_private_key).
    type: str
  replace:
    description:
    - Take the name from a runner that this host did not register. That runner stops getting
      jobs.
    - Stands for C(actions_runner_replace).
    type: bool
  take_over:
    description:
    - Folders of runners that were installed on the host by hand. The runner with the same name
      and URL keeps that identity, and the old service is disabled once it is idle.
    - Stands for C(actions_runner_take_over).
    type: list
    elements: str
  version:
    description:
    - The release of actions/runner. Empty installs the one that GitHub offers, and keeps up
      with it between jobs. A number pins it; a runner that has updated itself past that is
      left alone.
    - Stands for C(actions_runner_version).
    type: str
  sha256:
    description:
    - The SHA-256 of the release's linux-x64 archive, which also pins the release. Empty means
      the hash that GitHub gives, or the built-in one for a pinned version.
    - Stands for C(actions_runner_sha256).
    type: str
  download_url:
    description:
    - The archive's address on a mirror, in which C({version}) stands for the release's number.
      Empty means GitHub's release.
    - Stands for C(actions_runner_download_url).
    type: str
  latest_release_url:
    description:
    - Where the newest release and its hash are read when there is no API credential, by the
      controller and by the host. No token is sent there. A mirror can serve a copy.
    - Stands for C(actions_runner_latest_release_url).
    type: str
  self_update:
    description:
    - Let the runner overwrite its own programs with a new release. If it may not, and an ephemeral
      runner never does, root installs that release between jobs, unless C(actions_runner_version)
      pins one.
    - Stands for C(actions_runner_self_update).
    type: bool
  runner_user_name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    HOST_FILES = r"""
options:
  require_amx:
    description:
    - Fail unless AMX computes. Unset, the profile decides.
    - Stands for C(smoke_require_amx).
    type: bool
  kernel_timeout:
    description:
    - Seconds after which a kernel counts as hung.
    - Stands for C(smoke_kernel_timeout).
    type: int
  waived_checks:
    description:
    - 'Ids of checks that this host''s jobs do not need. They are reported as skipped, and keep
      no card from jobs. The basic kernel always runs: Level Zero on a card, and SYCL on a host
      without cards.'
    - Stands for C(smoke_waived_checks).
    type: list
    elements: str
    choices:
    - smoke.peer-copy
    - smoke.sycl
    - smoke.memory
    - smoke.speed
  actions_runner_name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  actions_runner_instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  runner_user_name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  actions_runner_environment:
    description:
    - Variables for the runner and its jobs. C(https_proxy), C(http_proxy) and C(no_proxy) are
      also used to download and register the runner.
    - Stands for C(actions_runner_environment).
    type: dict
  docker_engine:
    description:
    - C(auto) keeps an engine that is there, and otherwise installs Docker CE.
    - Stands for C(docker_engine).
    type: str
    choices:
    - ''
    - auto
    - ce
    - distro
    - existing
    - none
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  preflight_gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    INSPECTION = r"""
options:
  smoke_level:
    description:
    - How thorough site.yml and verify.yml are.
    - Stands for C(smoke_level).
    type: str
    choices:
    - ''
    - quick
    - standard
    - full
  smoke_images:
    description:
    - Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is
      rolled back.
    - Stands for C(smoke_images).
    type: list
    elements: str
"""

    INSTALL_STACK = r"""
options:
  allow_reboot:
    description:
    - Reboot when a kernel, a kernel driver or firmware needs it. Otherwise the play stops and
      says that one is owed.
    - Stands for C(xpuci_allow_reboot).
    type: bool
  reboot_timeout:
    description:
    - Seconds that a reboot may take.
    - Stands for C(xpuci_reboot_timeout).
    type: int
  trial_timeout:
    description:
    - Seconds after its boot, from 60 to 86400, for which a kernel on trial waits for a playbook
      to judge it. The host then reboots into the old kernel.
    - Stands for C(xpuci_trial_timeout).
    type: int
  slowdown_limit:
    description:
    - An upgrade is rolled back if a speed falls by more than this many percent, beyond the
      spread of its measurements.
    - Stands for C(xpuci_slowdown_limit).
    type: int
  smoke_images:
    description:
    - Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is
      rolled back.
    - Stands for C(smoke_images).
    type: list
    elements: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    JOB_HOOKS = r"""
options:
  idle_check_seconds:
    description:
    - How often an idle runner checks its hardware.
    - Stands for C(job_cycle_idle_check_seconds).
    type: int
  stop_grace_seconds:
    description:
    - How long a job's leftover processes and containers get to end by themselves.
    - Stands for C(job_cycle_stop_grace_seconds).
    type: int
  prune_above_percent:
    description:
    - Above this disk use, unused images and old cache entries that jobs brought are removed
      while no job runs. Images in C(smoke_images) or labelled C(xpuci.keep) stay, and so does
      everyone else's.
    - Stands for C(job_cycle_prune_above_percent).
    type: int
  min_free_gib:
    description:
    - With less free disk than this, a runner stays offline.
    - Stands for C(job_cycle_min_free_gib).
    type: int
  caches:
    description:
    - Folders in a runner's home whose entries may be removed, least recently used first.
    - Stands for C(job_cycle_caches).
    type: list
    elements: str
  reset_cards:
    description:
    - Reset a card that fails its check, up to three times, when no job runs on the host. Its
      crash dump is kept.
    - Stands for C(job_cycle_reset_cards).
    type: bool
  path:
    description:
    - Folders to put at the front of the jobs' PATH.
    - Stands for C(job_cycle_path).
    type: list
    elements: str
  started_hooks:
    description:
    - Your own programs on the host, run as the runner's user before each job. If one fails,
      no step runs.
    - Stands for C(job_cycle_started_hooks).
    type: list
    elements: str
  completed_hooks:
    description:
    - Your own programs, run after each job. If one fails, so does the job.
    - Stands for C(job_cycle_completed_hooks).
    type: list
    elements: str
  policy:
    description:
    - 'Which jobs may run. Empty admits the repository''s own jobs, and refuses those of forks.
      C({forks: true}) admits every job.'
    - Stands for C(job_cycle_policy).
    type: dict
    suboptions:
      repositories:
        description:
        - Repositories, as C(owner/name) or C(owner/*). Empty admits all.
        type: list
        elements: str
      events:
        description:
        - Events, such as C(push). Empty admits all.
        type: list
        elements: str
      workflows:
        description:
        - Workflow files, as C(ci.yml) or C(ci.yml@refs/heads/main). Empty admits all.
        type: list
        elements: str
      forks:
        description:
        - Whether jobs from forks may run.
        type: bool
  smoke_images:
    description:
    - Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is
      rolled back.
    - Stands for C(smoke_images).
    type: list
    elements: str
"""

    JOB_PACKAGES = r"""
options:
  packages:
    description:
    - Packages that jobs need on the host, besides the profile's.
    - Stands for C(runner_user_packages).
    type: list
    elements: str
  sudo:
    description:
    - Let jobs use sudo with no password.
    - Stands for C(runner_user_sudo).
    type: bool
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    KERNEL_HOLDS = r"""
options:
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  preflight_gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    KERNEL_PACKAGES = r"""
options:
  firmware_version:
    description:
    - Pin and hold the firmware package at this version. Empty lets it follow the distribution.
    - Stands for C(intel_gpu_firmware_version).
    type: str
  firmware_files:
    description:
    - Up to 16 firmware files that take the place of the distribution's.
    - Stands for C(intel_gpu_firmware_files).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The file's name below /lib/firmware, such as C(xe/bmg_guc_70.bin).
        type: str
      url:
        description:
        - Where it is downloaded from.
        type: str
      sha256:
        description:
        - The SHA-256 of the file.
        type: str
  kernel_packages:
    description:
    - Kernel packages to install. Empty installs one only if no installed kernel has the cards'
      driver.
    - Stands for C(intel_gpu_kernel_packages).
    type: list
    elements: str
  dkms_kernel_ceiling:
    description:
    - The newest kernel that Intel's DKMS driver for Max and Flex is made for. Write it in quotes.
    - Stands for C(intel_gpu_dkms_kernel_ceiling).
    type: str
  dkms_key_trusted:
    description:
    - Under Secure Boot, DKMS signs with a key of your own that the host trusts, so do not look
      for one.
    - Stands for C(intel_gpu_dkms_key_trusted).
    type: bool
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  preflight_gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  intel_repository_url:
    description:
    - Intel's apt repository for GPUs, which has the OMIX and LTS lines.
    - Stands for C(xpuci_intel_repository_url).
    type: str
  intel_key_url:
    description:
    - That repository's signing key.
    - Stands for C(xpuci_intel_key_url).
    type: str
  intel_key_fingerprints:
    description:
    - The keys in that file to trust.
    - Stands for C(xpuci_intel_key_fingerprints).
    type: list
    elements: str
  intel_lts_release:
    description:
    - The LTS line for Max and Flex cards.
    - Stands for C(xpuci_intel_lts_release).
    type: str
  ubuntu_codename:
    description:
    - The Ubuntu release whose packages come from Intel's repository and the PPA. Empty means
      the host's own.
    - Stands for C(xpuci_ubuntu_codename).
    type: str
  level_zero_route:
    description:
    - Where the set comes from. C(auto) is C(lts) for Max and Flex, and otherwise C(release).
    - Stands for C(level_zero_route).
    type: str
    choices:
    - ''
    - auto
    - release
    - omix
    - lts
    - ppa
    - distro
    - preinstalled
  oneapi_newest_gcc_headers:
    description:
    - Install the libstdc++ headers of the host's newest GCC, which oneAPI 2026 is reported
      to need.
    - Stands for C(oneapi_newest_gcc_headers).
    type: bool
  level_zero_replace_existing:
    description:
    - Consent to replace a driver or a build of the compiler that xpuci did not install, held
      or not, and to switch off other apt sources of GPU drivers. C(remove.yml) gives them back.
    - Stands for C(level_zero_replace_existing).
    type: bool
  allow_no_rollback:
    description:
    - Upgrade although the files of what is replaced can no longer be had.
    - Stands for C(xpuci_allow_no_rollback).
    type: bool
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    LEVEL_ZERO_PACKAGES = r"""
options:
  route:
    description:
    - Where the set comes from. C(auto) is C(lts) for Max and Flex, and otherwise C(release).
    - Stands for C(level_zero_route).
    type: str
    choices:
    - ''
    - auto
    - release
    - omix
    - lts
    - ppa
    - distro
    - preinstalled
  version:
    description:
    - The compute runtime's version, or its first numbers. Empty means xpuci's default set on
      the C(release) route, and on the others whatever is newest at the first run. The built-in
      sets are 26.27, 26.35 (the default) and 26.40. Write it in quotes.
    - Stands for C(level_zero_version).
    type: str
  release_url:
    description:
    - Where the paths of a driver set's files start. Set it to a mirror.
    - Stands for C(level_zero_release_url).
    type: str
  extra_sets:
    description:
    - More sets for the C(release) route, by version. Each is a list of at most 32 files, as
      C({path, sha256}).
    - Stands for C(level_zero_extra_sets).
    type: dict
  omix_release:
    description:
    - The release on the C(omix) route.
    - Stands for C(level_zero_omix_release).
    type: str
  ppa_url:
    description:
    - The repository of the C(ppa) route.
    - Stands for C(level_zero_ppa_url).
    type: str
  ppa_key_url:
    description:
    - That repository's signing key.
    - Stands for C(level_zero_ppa_key_url).
    type: str
  ppa_key_fingerprints:
    description:
    - The keys in that file to trust.
    - Stands for C(level_zero_ppa_key_fingerprints).
    type: list
    elements: str
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  preflight_gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  intel_repository_url:
    description:
    - Intel's apt repository for GPUs, which has the OMIX and LTS lines.
    - Stands for C(xpuci_intel_repository_url).
    type: str
  intel_key_url:
    description:
    - That repository's signing key.
    - Stands for C(xpuci_intel_key_url).
    type: str
  intel_key_fingerprints:
    description:
    - The keys in that file to trust.
    - Stands for C(xpuci_intel_key_fingerprints).
    type: list
    elements: str
  intel_lts_release:
    description:
    - The LTS line for Max and Flex cards.
    - Stands for C(xpuci_intel_lts_release).
    type: str
  ubuntu_codename:
    description:
    - The Ubuntu release whose packages come from Intel's repository and the PPA. Empty means
      the host's own.
    - Stands for C(xpuci_ubuntu_codename).
    type: str
  replace_existing:
    description:
    - Consent to replace a driver or a build of the compiler that xpuci did not install, held
      or not, and to switch off other apt sources of GPU drivers. C(remove.yml) gives them back.
    - Stands for C(level_zero_replace_existing).
    type: bool
  allow_no_rollback:
    description:
    - Upgrade although the files of what is replaced can no longer be had.
    - Stands for C(xpuci_allow_no_rollback).
    type: bool
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    ONEAPI_PACKAGES = r"""
options:
  version:
    description:
    - The compiler's release, such as 2025.3, or one build of it, such as 2025.3.2.
    - Stands for C(oneapi_version).
    type: str
  components:
    description:
    - More packages from Intel's oneAPI repository, such as C(intel-oneapi-ccl-devel-2021.17).
    - Stands for C(oneapi_components).
    type: list
    elements: str
  newest_gcc_headers:
    description:
    - Install the libstdc++ headers of the host's newest GCC, which oneAPI 2026 is reported
      to need.
    - Stands for C(oneapi_newest_gcc_headers).
    type: bool
  repository_url:
    description:
    - Intel's apt repository for oneAPI.
    - Stands for C(oneapi_repository_url).
    type: str
  key_url:
    description:
    - That repository's signing key.
    - Stands for C(oneapi_key_url).
    type: str
  key_fingerprints:
    description:
    - The keys in that file to trust.
    - Stands for C(oneapi_key_fingerprints).
    type: list
    elements: str
  level_zero_replace_existing:
    description:
    - Consent to replace a driver or a build of the compiler that xpuci did not install, held
      or not, and to switch off other apt sources of GPU drivers. C(remove.yml) gives them back.
    - Stands for C(level_zero_replace_existing).
    type: bool
  allow_no_rollback:
    description:
    - Upgrade although the files of what is replaced can no longer be had.
    - Stands for C(xpuci_allow_no_rollback).
    type: bool
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    PLAN = r"""
options:
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  gpu_count:
    description:
    - The exact number of discrete Intel GPUs. 0 leaves the GPU stack out. Unset, the profile
      gives a least number.
    - Stands for C(preflight_gpu_count).
    type: int
  gpu_family:
    description:
    - The family that the cards must be of. Unset, the profile decides.
    - Stands for C(preflight_gpu_family).
    type: str
    choices:
    - ''
    - any
    - battlemage
    - alchemist
    - flex
    - max
  free_gib:
    description:
    - GiB that /opt and /var/lib, or C(xpuci_data_folder) in its place, must have free for a
      first run.
    - Stands for C(preflight_free_gib).
    type: int
  break_lease:
    description:
    - Go ahead although another controller's run holds the host. Use it only when that run is
      dead.
    - Stands for C(xpuci_break_lease).
    type: bool
"""

    REMOVAL = r"""
options:
  remove_stack:
    description:
    - Let remove.yml also take off the driver set, the compiler, the host tool and all of xpuci's
      state.
    - Stands for C(xpuci_remove_stack).
    type: bool
  actions_runner_api_token:
    description:
    - A personal access token that may manage the runners. It stays on the controller. If the
      inventory gives no credential, C($GITHUB_TOKEN) is used.
    - Stands for C(actions_runner_api_token).
    type: str
  actions_runner_app_id:
    description:
    - The App ID or client ID of a GitHub App that may manage the runners. It is used before
      a token.
    - Stands for C(actions_runner_app_id).
    type: str
  actions_runner_app_private_key:
    description:
    - The text of that App's private key. It stays on the controller.
    - Stands for C(actions_runner_app_private_key).
    type: str
  runner_user_huggingface_token:
    description:
    - The token for that file. Every job can read it. Empty keeps what the file has.
    - Stands for C(runner_user_huggingface_token).
    type: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
  break_lease:
    description:
    - Go ahead although another controller's run holds the host. Use it only when that run is
      dead.
    - Stands for C(xpuci_break_lease).
    type: bool
"""

    RESUME = r"""
options:
  drain_owner:
    description:
    - Whose drain drain.yml sets and resume.yml lifts. Empty means the user on the controller.
    - Stands for C(xpuci_drain_owner).
    type: str
  drain_runners:
    description:
    - The runners that drain.yml and resume.yml act on. Empty means all of each host.
    - Stands for C(xpuci_drain_runners).
    type: list
    elements: str
  resume_force:
    description:
    - Let resume.yml lift other people's drains too.
    - Stands for C(xpuci_resume_force).
    type: bool
"""

    ROLL_BACK_STACK = r"""
options:
  allow_reboot:
    description:
    - Reboot when a kernel, a kernel driver or firmware needs it. Otherwise the play stops and
      says that one is owed.
    - Stands for C(xpuci_allow_reboot).
    type: bool
  reboot_timeout:
    description:
    - Seconds that a reboot may take.
    - Stands for C(xpuci_reboot_timeout).
    type: int
  trial_timeout:
    description:
    - Seconds after its boot, from 60 to 86400, for which a kernel on trial waits for a playbook
      to judge it. The host then reboots into the old kernel.
    - Stands for C(xpuci_trial_timeout).
    type: int
  smoke_images:
    description:
    - Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is
      rolled back.
    - Stands for C(smoke_images).
    type: list
    elements: str
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
  break_lease:
    description:
    - Go ahead although another controller's run holds the host. Use it only when that run is
      dead.
    - Stands for C(xpuci_break_lease).
    type: bool
"""

    ROLLOUT = r"""
options:
  upgrade_batch:
    description:
    - How many hosts upgrade.yml changes at once, after the canary.
    - Stands for C(xpuci_upgrade_batch).
    type: int
"""

    RUNNER_LIBRARIES = r"""
options:
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
  apt_lock_timeout:
    description:
    - Seconds to wait while another program holds apt's lock.
    - Stands for C(xpuci_apt_lock_timeout).
    type: int
"""

    RUNNER_UNITS = r"""
options:
  actions_runner_name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  actions_runner_instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    RUNNERS = r"""
options:
  url:
    description:
    - The repository, organisation or enterprise whose jobs the runner takes. Paste its address.
    - Stands for C(actions_runner_url).
    type: str
  name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  labels:
    description:
    - Labels added to the profile's, as a list or as C(a, b).
    - Stands for C(actions_runner_labels).
    type: list
    elements: str
  default_labels:
    description:
    - Whether the runner also has C(self-hosted), C(Linux) and C(X64).
    - Stands for C(actions_runner_default_labels).
    type: bool
  group:
    description:
    - An existing runner group of the organisation or enterprise. Empty leaves it to GitHub.
    - Stands for C(actions_runner_group).
    type: str
  ephemeral:
    description:
    - Give each job a new identity and a clean runner folder. The API token or the App's key
      is then kept on the host, readable by root only.
    - Stands for C(actions_runner_ephemeral).
    type: bool
  instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  api_token:
    description:
    - A personal access token that may manage the runners. It stays on the controller. If the
      inventory gives no credential, C($GITHUB_TOKEN) is used.
    - Stands for C(actions_runner_api_token).
    type: str
  registration_token:
    description:
    - The one-hour token from GitHub's "New self-hosted runner" page, for those who have no
      other. If the inventory gives no credential, C($RUNNER_REGISTRATION_TOKEN) is used, and
      before C($GITHUB_TOKEN).
    - Stands for C(actions_runner_registration_token).
    type: str
  app_id:
    description:
    - The App ID or client ID of a GitHub App that may manage the runners. It is used before
      a token.
    - Stands for C(actions_runner_app_id).
    type: str
  app_private_key:
    description:
    - The text of that App's private key. It stays on the controller.
    - Stands for C(actions_runner_app_private_key).
    type: str
  replace:
    description:
    - Take the name from a runner that this host did not register. That runner stops getting
      jobs.
    - Stands for C(actions_runner_replace).
    type: bool
  take_over:
    description:
    - Folders of runners that were installed on the host by hand. The runner with the same name
      and URL keeps that identity, and the old service is disabled once it is idle.
    - Stands for C(actions_runner_take_over).
    type: list
    elements: str
  version:
    description:
    - The release of actions/runner. Empty installs the one that GitHub offers, and keeps up
      with it between jobs. A number pins it; a runner that has updated itself past that is
      left alone.
    - Stands for C(actions_runner_version).
    type: str
  sha256:
    description:
    - The SHA-256 of the release's linux-x64 archive, which also pins the release. Empty means
      the hash that GitHub gives, or the built-in one for a pinned version.
    - Stands for C(actions_runner_sha256).
    type: str
  download_url:
    description:
    - The archive's address on a mirror, in which C({version}) stands for the release's number.
      Empty means GitHub's release.
    - Stands for C(actions_runner_download_url).
    type: str
  latest_release_url:
    description:
    - Where the newest release and its hash are read when there is no API credential, by the
      controller and by the host. No token is sent there. A mirror can serve a copy.
    - Stands for C(actions_runner_latest_release_url).
    type: str
  self_update:
    description:
    - Let the runner overwrite its own programs with a new release. If it may not, and an ephemeral
      runner never does, root installs that release between jobs, unless C(actions_runner_version)
      pins one.
    - Stands for C(actions_runner_self_update).
    type: bool
  runner_user_name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    RUNNERS_ONLINE = r"""
options:
  url:
    description:
    - The repository, organisation or enterprise whose jobs the runner takes. Paste its address.
    - Stands for C(actions_runner_url).
    type: str
  name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  labels:
    description:
    - Labels added to the profile's, as a list or as C(a, b).
    - Stands for C(actions_runner_labels).
    type: list
    elements: str
  default_labels:
    description:
    - Whether the runner also has C(self-hosted), C(Linux) and C(X64).
    - Stands for C(actions_runner_default_labels).
    type: bool
  group:
    description:
    - An existing runner group of the organisation or enterprise. Empty leaves it to GitHub.
    - Stands for C(actions_runner_group).
    type: str
  ephemeral:
    description:
    - Give each job a new identity and a clean runner folder. The API token or the App's key
      is then kept on the host, readable by root only.
    - Stands for C(actions_runner_ephemeral).
    type: bool
  instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  api_token:
    description:
    - A personal access token that may manage the runners. It stays on the controller. If the
      inventory gives no credential, C($GITHUB_TOKEN) is used.
    - Stands for C(actions_runner_api_token).
    type: str
  registration_token:
    description:
    - The one-hour token from GitHub's "New self-hosted runner" page, for those who have no
      other. If the inventory gives no credential, C($RUNNER_REGISTRATION_TOKEN) is used, and
      before C($GITHUB_TOKEN).
    - Stands for C(actions_runner_registration_token).
    type: str
  app_id:
    description:
    - The App ID or client ID of a GitHub App that may manage the runners. It is used before
      a token.
    - Stands for C(actions_runner_app_id).
    type: str
  app_private_key:
    description:
    - The text of that App's private key. It stays on the controller.
    - Stands for C(actions_runner_app_private_key).
    type: str
  replace:
    description:
    - Take the name from a runner that this host did not register. That runner stops getting
      jobs.
    - Stands for C(actions_runner_replace).
    type: bool
  take_over:
    description:
    - Folders of runners that were installed on the host by hand. The runner with the same name
      and URL keeps that identity, and the old service is disabled once it is idle.
    - Stands for C(actions_runner_take_over).
    type: list
    elements: str
  version:
    description:
    - The release of actions/runner. Empty installs the one that GitHub offers, and keeps up
      with it between jobs. A number pins it; a runner that has updated itself past that is
      left alone.
    - Stands for C(actions_runner_version).
    type: str
  sha256:
    description:
    - The SHA-256 of the release's linux-x64 archive, which also pins the release. Empty means
      the hash that GitHub gives, or the built-in one for a pinned version.
    - Stands for C(actions_runner_sha256).
    type: str
  download_url:
    description:
    - The archive's address on a mirror, in which C({version}) stands for the release's number.
      Empty means GitHub's release.
    - Stands for C(actions_runner_download_url).
    type: str
  latest_release_url:
    description:
    - Where the newest release and its hash are read when there is no API credential, by the
      controller and by the host. No token is sent there. A mirror can serve a copy.
    - Stands for C(actions_runner_latest_release_url).
    type: str
  self_update:
    description:
    - Let the runner overwrite its own programs with a new release. If it may not, and an ephemeral
      runner never does, root installs that release between jobs, unless C(actions_runner_version)
      pins one.
    - Stands for C(actions_runner_self_update).
    type: bool
  runner_user_name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    SMOKE_CHECK = r"""
options:
  level:
    description:
    - How thorough site.yml and verify.yml are.
    - Stands for C(smoke_level).
    type: str
    choices:
    - ''
    - quick
    - standard
    - full
  images:
    description:
    - Job images in which the kernel must pass too, at most 32. An upgrade that breaks one is
      rolled back.
    - Stands for C(smoke_images).
    type: list
    elements: str
"""

    SUDOERS = r"""
options:
  sudo:
    description:
    - Let jobs use sudo with no password.
    - Stands for C(runner_user_sudo).
    type: bool
  name:
    description:
    - The account of a host's only runner. With C(actions_runner_instances), a new runner's
      account is this name, a hyphen and the runner's. Unset, it is C(gha-runner), and an account
      that xpuci did not create is refused.
    - Stands for C(runner_user_name).
    type: str
  actions_runner_name:
    description:
    - The runner's name on GitHub. Empty means the host's name in the inventory.
    - Stands for C(actions_runner_name).
    type: str
  actions_runner_instances:
    description:
    - Several runners on one host. A key that an entry leaves out comes from the variable of
      the same name. A runner that is dropped from this list is retired.
    - Stands for C(actions_runner_instances).
    type: list
    elements: dict
    suboptions:
      name:
        description:
        - The runner's name on GitHub, by which it keeps its identity when the list changes.
        type: str
      user:
        description:
        - The account that runs its jobs.
        type: str
      uid:
        description:
        - That account's numeric id.
        type: int
      url:
        description:
        - Its repository, organisation or enterprise.
        type: str
      labels:
        description:
        - Labels added to the host's, as a list or as C(a, b).
        type: list
        elements: str
      default_labels:
        description:
        - Whether it also has C(self-hosted), C(Linux) and C(X64).
        type: bool
      group:
        description:
        - Its runner group.
        type: str
      ephemeral:
        description:
        - Whether each of its jobs gets a new identity and a clean runner folder.
        type: bool
      cards:
        description:
        - Its cards, as a list of PCI addresses or as a count.
        type: raw
      numa_node:
        description:
        - The NUMA node that its jobs run on.
        type: int
      environment:
        description:
        - Variables added to C(actions_runner_environment).
        type: dict
  drain_timeout:
    description:
    - Seconds to wait for running jobs before a change. After that the play fails, and the jobs
      go on.
    - Stands for C(xpuci_drain_timeout).
    type: int
"""

    UPGRADE_PLAN = r"""
options:
  profile:
    description:
    - The kind of host. It supplies labels and defaults, and any role's variable overrides it.
    - Stands for C(xpuci_profile).
    type: str
    choices:
    - ''
    - mooncake-xpu
    - sglang-bmg
    - xeon-gnr
"""
