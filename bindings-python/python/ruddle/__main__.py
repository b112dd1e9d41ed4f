"""`python -m ruddle` is the program ruddle-server, with the same arguments."""

import signal
import sys

from ruddle._native import run_server

if __name__ == "__main__":
    # The server handles Ctrl-C itself. Python would raise KeyboardInterrupt after a clean shutdown.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(run_server(sys.argv[1:]))
