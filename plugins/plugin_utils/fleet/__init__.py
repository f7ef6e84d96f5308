"""Many hosts at once: the order in which they are upgraded, and one report on all of them."""
