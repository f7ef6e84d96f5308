---
docker_engine: auto
docker_version: ""
docker_daemon_options: {}
docker_repository_url: ""
docker_key_url: ""
docker_key_fingerprints:
  - "9DC858229FC7DD38854AE2D88D81803C0EBFCD88"
