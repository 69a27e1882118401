# For your own pages: each figure becomes one drawing, in as few lines as its ink allows, and the rest is set aside.
steps:
  - trace
  - drop_writing
  - close_gaps
  - find_figures
  - retrace: {max_gap: 2}  # a longer bridge would be a line that nobody drew
  - simplify
  - drop_fragments
  - drop_duplicates
