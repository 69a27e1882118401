"""The classifier that guesses a doodle while it is being drawn."""
