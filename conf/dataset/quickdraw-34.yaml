# The classes that the bundled classifier knows, from Google's bucket.
defaults:
  - quickdraw

per_class: 700
classes: [
  airplane, alarm clock, ambulance, ant, apple, backpack, basket, bicycle, butterfly, cactus, calculator, camera,
  campfire, candle, cat, coffee cup, computer, crab, crayon, dragon, duck, eye, face, guitar, headphones, ice cream,
  map, monkey, paint can, paintbrush, pig, pineapple, suitcase, television,
]
