---
# What all scenarios share. Each has its hosts in hosts.py, and a lab of its own name.
prerun: false
ansible:
  cfg:
    defaults:
      host_key_checking: true
      callback_result_format: yaml
      display_skipped_hosts: false
  env:
    ANSIBLE_COLLECTIONS_PATH: ${MOLECULE_PROJECT_DIRECTORY}/collections
    # The stand-in's token, and never the developer's.
    GITHUB_TOKEN: ghp_labAdministratorToken0000000000000000
    RUNNER_REGISTRATION_TOKEN: ""
  executor:
    args:
      ansible_playbook:
        - --inventory=${HOME}/.cache/xpuci-lab/labs/${MOLECULE_SCENARIO_NAME}/inventory.yml
  playbooks:
    create: ../common/create.yml
    converge: ../../site.yml
    destroy: ../common/destroy.yml
scenario:
  test_sequence: [destroy, create, converge, verify, destroy]
verifier:
  name: testinfra
  directory: .
  options:
    durations: "5"
    v: true
