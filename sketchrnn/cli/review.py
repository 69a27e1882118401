"""Open a page that shows a data set's drawings beside their pictures, to drop, restore and star them."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sketchrnn.cli.address import add_address, announce, check_address
from sketchrnn.errors import require


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="SET.npz")
    add_address(parser, port=8766)


def run(options: Namespace) -> None:
    check_address(options)
    require(options.file.exists(), f"{options.file} does not exist.")
    is_set = options.file.is_file() and options.file.suffix.lower() == ".npz"
    require(is_set, f"{options.file} is not a data set. Make one with `sketchrnn prepare`.")
    from sketchrnn.web.review import Review, review_app
    from sketchrnn.web.server import listen, run_server

    review = Review(options.file)
    listener, url = listen(options.host, options.port)
    saved = review.get_decisions_path()
    announce(options, url, f"Each decision is saved at once, in {saved}.", decisions=str(saved))
    run_server(review_app(review, host=options.host), listener)
