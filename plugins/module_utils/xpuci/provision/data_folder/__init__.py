"""xpuci_data_folder: the big folders live on another disk, and are mounted where they have always been."""
