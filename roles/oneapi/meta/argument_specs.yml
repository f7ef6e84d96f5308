---
argument_specs:
  main:
    short_description: Install a pinned DPC++ compiler, which jobs get only if they ask for it
    options:
      oneapi_version:
        description: The compiler's release, such as 2025.3, or one build of it, such as 2025.3.2.
        type: str
        default: "2025.3"
      oneapi_components:
        description: More packages from Intel's oneAPI repository, such as `intel-oneapi-ccl-devel-2021.17`.
        type: list
        elements: str
      oneapi_newest_gcc_headers:
        description: Install the libstdc++ headers of the host's newest GCC, which oneAPI 2026 is reported to need.
        type: bool
        default: true
      oneapi_repository_url:
        description: Intel's apt repository for oneAPI.
        type: str
        default: https://apt.repos.intel.com/oneapi
      oneapi_key_url:
        description: That repository's signing key.
        type: str
        default: https://apt.repos.intel.com/intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB
      oneapi_key_fingerprints:
        description: The keys in that file to trust.
        type: list
        elements: str
        default:
          - E9BF0AFC46D6E8B7DA5882F1BAC6F0C353D04109
