---
- name: The hardware computes correct answers
  xpuci.runners.smoke:
    level: "{{ lookup('xpuci.runners.wish', 'smoke_level') }}"
    images: "{{ lookup('xpuci.runners.wish', 'images') }}"
  register: _smoke_result
