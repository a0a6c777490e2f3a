"""Print the benchmarks as Markdown tables. Progress goes to stderr."""

import argparse
import sys
from pathlib import Path

import platformdirs

from bench import speed
from bench.speed.measure import BenchError
from bench.speed.rows import ROWS

PARTS = ["speed", "scale", "quality", "gate", "compiled", "compiling", "transcripts", "web", "server", "crashes"]
CHECKOUT = Path(__file__).resolve().parent.parent


def main() -> None:
    args = parse_arguments()
    args.work.mkdir(parents=True, exist_ok=True)
    if args.only in (None, "speed"):
        rows = [row for row in ROWS if not args.rows or row.key in args.rows]
        plan = speed.Plan(rows, runs=args.runs, notes=args.notes, peers=not args.no_peers)
        print(speed.run(args.data, args.work, plan), end="\n\n", flush=True)
    if args.only in (None, "scale"):
        from bench import scale

        print(scale.run(args.data, args.work, args.notes), end="\n\n", flush=True)
    if args.only in (None, "quality"):
        from bench import quality

        print(quality.run(args.data, args.work), end="\n\n", flush=True)
    if args.only in (None, "gate"):
        from bench import gate

        print(gate.run(args.data, args.work, args.notes), end="\n\n", flush=True)
    if args.only in (None, "compiled"):
        from bench import compiled

        print(compiled.run(args.data, args.work), end="\n\n", flush=True)
    if args.only in (None, "compiling"):
        from bench import compiling

        print(compiling.run(args.work), end="\n\n", flush=True)
    if args.only in (None, "transcripts"):
        from bench import transcripts

        print(transcripts.run(args.data, args.work), end="\n\n", flush=True)
    if args.only in (None, "web"):
        from bench import web

        print(web.run(args.data, args.work, args.runs), end="\n\n", flush=True)
    if args.only in (None, "server"):
        from bench import server

        print(server.run(args.data, args.work, args.runs, args.spaces), end="\n\n", flush=True)
    if args.only in (None, "crashes"):
        from bench import crashes

        print(crashes.run(args.work), end="\n\n", flush=True)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("only", nargs="?", choices=PARTS, help="run only this part")
    parser.add_argument("--data", type=folder, default=CHECKOUT.parent / "shared" / "data", help="holds the archives")
    parser.add_argument(
        "--work",
        type=folder,
        default=platformdirs.user_cache_path("garner-bench"),
        help="scratch folder outside the checkout (default: %(default)s)",
    )
    options = parser.add_argument_group("speed")
    keys = [row.key for row in ROWS]
    options.add_argument("--rows", nargs="+", choices=keys, metavar="ROW", help=f"any of: {', '.join(keys)}")
    options.add_argument("--no-peers", action="store_true", help="time Garner alone")
    options.add_argument("--runs", type=count, help="runs of each row (default: 3 to 15, by the row)")
    options.add_argument("--notes", type=count, help="cut the inputs to this size, to try the harness")
    server = parser.add_argument_group("server")
    server.add_argument("--spaces", type=count, help="how many to serve (default: 1,000)")
    args = parser.parse_args()
    if args.only != "crashes" and not args.data.is_dir():
        parser.error(f"{args.data} is not a folder. Name the one that holds the archives with DATA or --data.")
    if args.work.is_relative_to(CHECKOUT):
        parser.error(f"{args.work} is inside the checkout. Name a folder outside it with WORK or --work.")
    return args


def folder(text: str) -> Path:
    return Path(text).expanduser().resolve()


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, FileNotFoundError) as error:
        sys.exit(str(error))
