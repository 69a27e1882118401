scale: 0.15
drop: 0.1
