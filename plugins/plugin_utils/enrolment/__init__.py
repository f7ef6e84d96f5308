"""Decides what each runner needs at GitHub and on its host. It runs here, so that the API token can stay here."""
