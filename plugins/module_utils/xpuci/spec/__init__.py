"""What crosses SSH or is stored, as dataclasses and enums. The controller and the host both read these."""
