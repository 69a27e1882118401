"""New drawings cut and joined from a set's own, and the main kind of drawing in a set."""
