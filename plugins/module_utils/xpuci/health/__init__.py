"""One health record for each card, and for each runner without cards. Every check writes it, and all read it."""
