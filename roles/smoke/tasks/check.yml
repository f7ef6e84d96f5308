---
- name: The hardware computes correct answers
  xpuci.runners.smoke_check:
    level: "{{ smoke_level }}"
    images: "{{ smoke_images }}"
  vars: { ansible_pipelining: true }
