# Each page is one drawing, 200 units in size, with its strokes as they were found.
steps:
  - simplify
