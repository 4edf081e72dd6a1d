"""The `raytile` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command, which takes over the process."""
    # The command handles Ctrl-C itself, and would pass it on to Python's handler too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    # This script, or `-m raytile`: `bench` starts the command again in the same way.
    prefix = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
    return _native.main(["raytile", *arguments], sys.executable, prefix)


if __name__ == "__main__":
    sys.exit(main())
