# The drawings as they are stored.
scale: 0.0
drop: 0.0
