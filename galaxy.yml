---
namespace: xpuci
name: runners
version: 0.1.0
description: Turns Intel GPU and Xeon servers into self-hosted GitHub Actions runners that prove their hardware before every job.
readme: README.md
repository: https://github.com/your-org/xpuci
authors:
  - The xpuci maintainers
license:
  - Apache-2.0
tags: [infrastructure, linux, intel, gpu, github]
dependencies: {}
build_ignore:
  - .*
  - "*/__pycache__"
  - actions
  - ansible.cfg
  - collections
  - dist
  - examples
  - molecule
  - reports
  - tests
