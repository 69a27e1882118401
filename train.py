"""Train a model. `python train.py --help` lists the options."""

from sketchrnn.cli.train import main

if __name__ == "__main__":
    main()
