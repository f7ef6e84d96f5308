---
# For the runners of sgl-project/sglang and sgl-project/sgl-kernel-xpu.
# Paste the rest of this file into inventory/group_vars/runners.yml.
#
# SGLang tests forks on `pull_request`, where the fork brings its own copy of the workflow. So this policy admits
# whatever a stranger writes into pr-test-xpu.yml or pr-test-xeon.yml, and the check of the label `run-ci` is among the
# things that they can rewrite. The only gate is GitHub's: under Settings > Actions > General, require approval for all
# external contributors, and read the whole change, workflows included, before you approve a run.
job_cycle_policy:
  repositories: [sgl-project/sglang, sgl-project/sgl-kernel-xpu]
  events: [pull_request, push, schedule, workflow_dispatch]
  forks: true
  workflows:
    - pr-test-xpu.yml@refs/pull/*
    - pr-test-xeon.yml@refs/pull/*
    # With no ref, an entry admits the repository's own branches and tags, and no fork's copy.
    - pr-test-xpu.yml
    - pr-test-xeon.yml
    - nightly-test-intel.yml
    - release-docker-intel-xpu-nightly.yml
    # These two call the tests above, and a job goes by the name of its caller.
    - bot-bump-sglang-version.yml
    - release-branch-cut.yml
    # sgl-kernel-xpu's, beside its own pr-test-xpu.yml.
    - sgl-kernel-nightly.yml
    - build-and-upload-wheel.yml
    - release-docker-xpu-kernel-nightly.yml
