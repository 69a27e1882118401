# Which ink helps the reader. The controls have plain ink: outline fonts by the simple tracer, words at random,
# one pace, one width, smoothed. Train the base on the same, with experiment=plain-ink.
paths:
  fonts: fonts
  text: data/text/eng.txt.gz
  ink: data/handwriting
  base: outputs/plain-ink

task: read
base: ${paths.base}
overrides:
  - experiment=plain-ink
  - synth.fonts=${paths.fonts}
  - synth.text=${paths.text}
  - synth.exclude=[${paths.ink}/dev-lines.ndjson.gz,${paths.ink}/dev-words.ndjson.gz]
dose: {epochs: 2, examples: 7200}
controls: [1, 2, 3, 4]
arms:
  single-line-fonts: synth.single_line=0.3
  built-in-hand: synth.builtin=0.4
  loop-tracer: synth.tracer=loops
  sentences: synth.sentences=0.5
  lognormal: synth.lognormal=true
  no-smoothing: synth.smoothing=0
  width-and-speed: [synth.width=true, synth.speed=true]
  real-ink:
    - dataset=custom
    - dataset.path=[${paths.ink}/train-lines.ndjson.gz,${paths.ink}/train-words.ndjson.gz]
combined:
  last-three: [sentences, lognormal, no-smoothing]
dev: &files ["${paths.ink}/dev-lines.ndjson.gz", "${paths.ink}/dev-words.ndjson.gz"]
dev_writers: ["lex-0[1-6]", "kar-?[02468]"]
test: *files
test_writers: ["lex-0[7-9]", "lex-1?", "kar-?[13579]"]
