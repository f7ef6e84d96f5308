---
argument_specs:
  main:
    short_description: Create the non-root accounts that run jobs
    options:
      runner_user_name:
        description: >-
          The account of a host's only runner. With `actions_runner_instances`, a new runner's account is this name, a
          hyphen and the runner's. Unset, it is `gha-runner`, and an account that xpuci did not create is refused.
        type: str
      runner_user_uid:
        description: That account's numeric id. Unset, the host picks one. Only xpuci's own accounts are renumbered.
        type: int
      runner_user_groups:
        description: Existing groups to add to `render`, `video` and `docker`. The account leaves a group that you drop.
        type: list
        elements: str
      runner_user_render_gid:
        description: >-
          Give the `render` group this id, unless another group has it. 0 leaves it alone. Unset, an existing group keeps
          its own id or gets it back, and a new one gets the profile's.
        type: int
      runner_user_sudo:
        description: Let jobs use sudo with no password.
        type: bool
        default: false
      runner_user_huggingface:
        description: >-
          Create `~/huggingface_token.txt` and `~/.cache/huggingface`. Unset, the profile decides. `false`, with no token
          given, takes back the token that xpuci wrote.
        type: bool
      runner_user_huggingface_token:
        description: The token for that file. Every job can read it. Empty keeps what the file has.
        type: str
        no_log: true
        default: ""
      runner_user_packages:
        description: Packages that jobs need on the host, besides the profile's.
        type: list
        elements: str
