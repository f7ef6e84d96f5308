"""Changes to driver, compiler, firmware and kernel: prepared while jobs run, then proven or undone."""
