"""Changes to the runners' folders and identities, which the controller has decided on."""
