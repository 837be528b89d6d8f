"""Print the resource graph of the running Mortise scheduler, with what is in use."""

import argparse
import errno
import signal
import sys

import flux  # type: ignore

PROGRAM = "flux mortise-graph"


def main() -> None:
    parser = argparse.ArgumentParser(prog=PROGRAM, description=__doc__, allow_abbrev=False)
    parser.add_argument("-F", "--format", default="tree", help="tree (the default), dot, json, jgf or graphml")
    args = parser.parse_args()
    try:
        answer = flux.Flux().rpc("sched-mortise.graph", {"format": args.format}, nodeid=0).get()
    except OSError as error:
        cause = "sched-mortise is not loaded" if error.errno == errno.ENOSYS else error.strerror
        sys.exit(f"{PROGRAM}: {cause}")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # a pager may quit early
    sys.stdout.buffer.write(answer["text"].encode())


if __name__ == "__main__":
    main()
