"""Read an SVG as a browser shows it."""
