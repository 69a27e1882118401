"""Draw with a trained model. `python sample.py --help` lists the options."""

from sketchrnn.cli.sample import main

if __name__ == "__main__":
    main()
