"""What the tasks share in training: settings, the base module and DataModule, callbacks and the optimiser."""
