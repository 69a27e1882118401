# Andrew Look's figures, one a drawing.
steps:
  - join: {max_gap: 15}
  - splice: {max_detour: 40}
  - separate: {overlap: 0.05, min_area: 500}
  - simplify: {epsilon: 1}
