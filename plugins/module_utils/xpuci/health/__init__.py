"""One health record for each card, or for the CPU of a host without cards. Every check writes it, and all read it."""
