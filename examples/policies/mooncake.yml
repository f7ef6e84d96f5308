---
# For the runners of kvcache-ai/Mooncake, with the workflows of examples/mooncake.
# Paste the rest of this file into inventory/group_vars/runners.yml.
#
# Mooncake tests forks on `pull_request_target`, so e2e-ci.yml is the repository's own copy, and no workflow that a
# fork wrote is admitted. The gate is in that file: it runs a fork's commit only after a maintainer has set the label
# `run-xpu-ci`. The host does not see the label, and trusts every job of e2e-ci.yml that asks for this runner.
job_cycle_policy:
  repositories: [kvcache-ai/Mooncake]
  events: [pull_request_target, push, schedule, workflow_dispatch]
  forks: true
  # With no ref, an entry admits the repository's own branches and tags, and no fork's copy.
  workflows:
    - e2e-ci.yml
    - nightly-xpu.yml
    # Mooncake's own nightly run, should the XPU tests be called from there.
    - nightly.yml
    - release-xpu.yaml@refs/tags/v*

# e2e-ci.yml and nightly.yml call the Ascend job, which asks for nothing but `self-hosted`. With that label this
# runner would take the job, and the policy would admit it.
actions_runner_default_labels: false
