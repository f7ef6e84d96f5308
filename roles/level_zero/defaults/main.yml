---
level_zero_route: auto
level_zero_version: ""
level_zero_replace_existing: false
level_zero_release_url: https://github.com
level_zero_extra_sets: {}
level_zero_omix_release: "0.3.0"
level_zero_ppa_url: https://ppa.launchpadcontent.net/kobuk-team/intel-graphics/ubuntu
level_zero_ppa_key_url: "https://keyserver.ubuntu.com/pks/lookup?op=get&search=0x0C0E6AF955CE463C03FC51574D098D70AFBE5E1F"
level_zero_ppa_key_fingerprints:
  - "0C0E6AF955CE463C03FC51574D098D70AFBE5E1F"
