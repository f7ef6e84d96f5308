---
argument_specs:
  main:
    short_description: Install Docker or use the engine that is there, and merge settings into its daemon.json
    options:
      docker_engine:
        description: >-
          `auto` keeps an engine that is there, and otherwise installs Docker CE.
        type: str
        choices: ["", auto, ce, distro, existing, none]
        default: auto
      docker_version:
        description: The engine's version, or its first numbers. Empty leaves an installed one as it is.
        type: str
        default: ""
      docker_live_restore:
        description: >-
          Keep containers running while the engine restarts. Unset, it is switched on unless daemon.json has a value or
          the host is a swarm node.
        type: bool
      docker_daemon_options:
        description: >-
          Settings for daemon.json, such as `registry-mirrors`. They win over what the file has. A key that you drop
          gets its earlier value again.
        type: dict
        no_log: true
        default: {}
      docker_repository_url:
        description: A mirror of Docker's apt repository. Empty means Docker's own for the host's distribution.
        type: str
        default: ""
      docker_key_url:
        description: That repository's signing key. Empty means `gpg` below the repository.
        type: str
        default: ""
      docker_key_fingerprints:
        description: The keys in that file to trust.
        type: list
        elements: str
        default:
          - "9DC858229FC7DD38854AE2D88D81803C0EBFCD88"
