"""The environment variables by which Level Zero numbers cards."""

HIERARCHY = "ZE_FLAT_DEVICE_HIERARCHY"
# They decide which card a number in the affinity mask stands for.
NUMBERING_VARIABLES = (HIERARCHY, "ZE_ENABLE_PCI_ID_DEVICE_ORDER")
