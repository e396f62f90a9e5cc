"""Where Django looks for the commands of `validation.scores`."""
