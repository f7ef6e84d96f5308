---
argument_specs:
  main:
    short_description: Install GitHub's runner, register it, and keep its registration equal to the inventory
    options:
      actions_runner_url:
        description: The repository, organisation or enterprise whose jobs the runner takes. Paste its address.
        type: str
        default: ""
      actions_runner_name:
        description: The runner's name on GitHub. Empty means the host's name in the inventory.
        type: str
        default: ""
      actions_runner_labels:
        description: Labels added to the profile's, as a list or as `a, b`.
        type: list
        elements: str
      actions_runner_default_labels:
        description: Whether the runner also has `self-hosted`, `Linux` and `X64`.
        type: bool
        default: true
      actions_runner_group:
        description: An existing runner group of the organisation or enterprise. Empty leaves it to GitHub.
        type: str
        default: ""
      actions_runner_ephemeral:
        description: >-
          Give each job a new identity and a clean runner folder. The API token or the App's key is then kept on the
          host, readable by root only.
        type: bool
        default: false
      actions_runner_environment:
        description: >-
          Variables for the runner and its jobs. `https_proxy`, `http_proxy` and `no_proxy` are also used to download
          and register the runner.
        type: dict
        default: {}
      actions_runner_instances:
        description: >-
          Several runners on one host. A key that an entry leaves out comes from the variable of the same name.
          A runner that is dropped from this list is retired.
        type: list
        elements: dict
        options:
          name:
            description: The runner's name on GitHub, by which it keeps its identity when the list changes.
            type: str
            required: true
          user:
            description: The account that runs its jobs.
            type: str
          uid:
            description: That account's numeric id.
            type: int
          url:
            description: Its repository, organisation or enterprise.
            type: str
          labels:
            description: Labels added to the host's, as a list or as `a, b`.
            type: list
            elements: str
          default_labels:
            description: Whether it also has `self-hosted`, `Linux` and `X64`.
            type: bool
          group:
            description: Its runner group.
            type: str
          ephemeral:
            description: Whether each of its jobs gets a new identity and a clean runner folder.
            type: bool
          cards:
            description: Its cards, as a list of PCI addresses or as a count.
            type: raw
          numa_node:
            description: The NUMA node that its jobs run on.
            type: int
          environment:
            description: Variables added to `actions_runner_environment`.
            type: dict
      actions_runner_api_token:
        description: >-
          A personal access token that may manage the runners. It stays on the controller. If the inventory gives no
          credential, `$GITHUB_TOKEN` is used.
        type: str
        no_log: true
        default: ""
      actions_runner_registration_token:
        description: >-
          The one-hour token from GitHub's "New self-hosted runner" page, for those who have no other. If the inventory
          gives no credential, `$RUNNER_REGISTRATION_TOKEN` is used, and before `$GITHUB_TOKEN`.
        type: str
        no_log: true
        default: ""
      actions_runner_app_id:
        description: The App ID or client ID of a GitHub App that may manage the runners. It is used before a token.
        type: str
        default: ""
      actions_runner_app_private_key:
        description: The text of that App's private key. It stays on the controller.
        type: str
        no_log: true
        default: ""
      actions_runner_replace:
        description: Take the name from a runner that this host did not register. That runner stops getting jobs.
        type: bool
        default: false
      actions_runner_take_over:
        description: >-
          Folders of runners that were installed on the host by hand. The runner with the same name and URL keeps that
          identity, and the old service is disabled once it is idle.
        type: list
        elements: str
      actions_runner_version:
        description: >-
          The release of actions/runner. Empty installs the one that GitHub offers, and keeps up with it between jobs.
          A number pins it; a runner that has updated itself past that is left alone.
        type: str
        default: ""
      actions_runner_sha256:
        description: >-
          The SHA-256 of the release's linux-x64 archive, which also pins the release. Empty means the hash that
          GitHub gives, or the built-in one for a pinned version.
        type: str
        default: ""
      actions_runner_download_url:
        description: >-
          The archive's address on a mirror, in which `{version}` stands for the release's number. Empty means GitHub's
          release.
        type: str
        default: ""
      actions_runner_latest_release_url:
        description: >-
          Where the newest release and its hash are read when there is no API credential, by the controller and by
          the host. No token is sent there. A mirror can serve a copy.
        type: str
        default: https://api.github.com/repos/actions/runner/releases/latest
      actions_runner_self_update:
        description: >-
          Let the runner overwrite its own programs with a new release. If it may not, and an ephemeral runner never
          does, root installs that release between jobs, unless `actions_runner_version` pins one.
        type: bool
        default: true
