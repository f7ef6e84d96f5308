---
runner_user_groups: []
runner_user_sudo: false
runner_user_huggingface_token: ""
runner_user_packages: []
