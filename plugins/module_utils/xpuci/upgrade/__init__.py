"""Changes to driver, compiler, firmware and kernel: staged while jobs run, then proven or undone."""
