---
intel_gpu_firmware_version: ""
intel_gpu_kernel_packages: []
