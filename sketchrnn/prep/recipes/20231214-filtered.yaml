# Andrew Look's figures, without the slightest and the busiest.
steps:
  - join: {max_gap: 15}
  - splice: {max_detour: 40}
  - separate: {overlap: 0.05, min_area: 500}
  - simplify: {epsilon: 1}
  - filter: {min_points: 51, max_points: 299}
