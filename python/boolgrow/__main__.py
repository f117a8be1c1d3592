"""The `boolgrow` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    # The command cleans up after Ctrl-C itself, but only if the system's default handler is installed.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
