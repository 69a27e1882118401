"""The page to draw on, and the JSON routes behind it."""
