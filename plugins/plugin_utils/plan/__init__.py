"""Settings and a host's facts in; what must change, for each role, out. Nothing here touches a host."""
