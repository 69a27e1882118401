# The network of Ha and Eck (2017), with nothing added.
encoder_size: 256
decoder_size: 512
latent_size: 128
mixtures: 20
bearings: false
canvas: 0
anchors: 0
classes: false
told: false
codes: 0
cool_pen: true
