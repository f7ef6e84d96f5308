"""What is in the machine: cards and CPU."""
