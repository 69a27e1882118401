# Andrew Look's whole pages. His post joins gaps under 30, but 15, as in his code, gives his counts.
steps:
  - join: {max_gap: 15}
  - splice: {max_detour: 40}
  - simplify: {epsilon: 1}
  - filter: {max_strokes: 6}
