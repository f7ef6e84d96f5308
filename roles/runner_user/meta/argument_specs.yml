---
argument_specs:
  main:
    short_description: Create the non-root accounts that run jobs
    options:
      runner_user_name:
        description: >-
          The account of a host's only runner. With `actions_runner_instances`, each account is this name, a hyphen
          and the runner's.
        type: str
        default: gha-runner
      runner_user_uid:
        description: That account's numeric id. Unset, the host picks one.
        type: int
      runner_user_groups:
        description: Existing groups to add to `render`, `video` and `docker`.
        type: raw
        default: []
      runner_user_render_gid:
        description: >-
          Give the `render` group this id, unless another group has it. 0 leaves it alone. Unset, the profile decides.
        type: int
      runner_user_sudo:
        description: Let jobs use sudo with no password.
        type: bool
        default: false
      runner_user_huggingface:
        description: Create `~/huggingface_token.txt` and `~/.cache/huggingface`. Unset, the profile decides.
        type: bool
      runner_user_huggingface_token:
        description: The token for that file. Every job can read it. Empty keeps what the file has.
        type: str
        no_log: true
        default: ""
      runner_user_packages:
        description: Packages that jobs need on the host, besides the profile's.
        type: raw
        default: []
