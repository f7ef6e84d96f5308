---
argument_specs:
  main:
    short_description: Install the Level Zero loader, compute runtime, IGC and ocloc as one matched, held set
    options:
      level_zero_route:
        description: >-
          Where the set comes from. `auto` is `lts` for Max and Flex, and otherwise `release`.
        type: str
        choices: ["", auto, release, omix, lts, ppa, distro, preinstalled]
        default: auto
      level_zero_version:
        description: >-
          The compute runtime's version, or its first numbers. Empty means xpuci's default set on the `release` route,
          and on the others whatever is newest at the first run. The built-in sets are 26.27, 26.35 (the default)
          and 26.40. Write it in quotes.
        type: str
        default: ""
      level_zero_replace_existing:
        description: >-
          Consent to replace a driver or a build of the compiler that xpuci did not install, held or not, and to switch
          off other apt sources of GPU drivers. `remove.yml` gives them back.
        type: bool
        default: false
      level_zero_release_url:
        description: Where the paths of a driver set's files start. Set it to a mirror.
        type: str
        default: https://github.com
      level_zero_extra_sets:
        description: >-
          More sets for the `release` route, by version. Each is a list of at most 32 files, as `{path, sha256}`.
        type: dict
        default: {}
      level_zero_omix_release:
        description: The release on the `omix` route.
        type: str
        default: "0.3.0"
      level_zero_ppa_url:
        description: The repository of the `ppa` route.
        type: str
        default: https://ppa.launchpadcontent.net/kobuk-team/intel-graphics/ubuntu
      level_zero_ppa_key_url:
        description: That repository's signing key.
        type: str
        default: "https://keyserver.ubuntu.com/pks/lookup?op=get&search=0x0C0E6AF955CE463C03FC51574D098D70AFBE5E1F"
      level_zero_ppa_key_fingerprints:
        description: The keys in that file to trust.
        type: list
        elements: str
        default:
          - "0C0E6AF955CE463C03FC51574D098D70AFBE5E1F"
