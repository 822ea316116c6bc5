"""The `warpwave` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python would put an interrupt off until the native code returns.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
