#!/usr/bin/env python3
"""Set up whatever this checkout lacks, then serve Gatesite.

usage: python3 scripts/start.py [--demo] [--host HOST] [--port PORT]

  --demo       Add a castle with working gates.
  --host HOST  127.0.0.1 by default. 0.0.0.0 opens the site to your network.
  --port PORT  8000 by default.
"""

import os
import signal
import subprocess
import sys

from workspace import PYTHON, ROOT, build_bundle, install_python_packages


def main() -> None:
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__)
        return
    # First, so that a missing Node.js is reported before the long wait for pip.
    build_bundle()
    uses_mysql = os.environ.get("DATABASE_URL", "").startswith(("mysql", "mariadb"))
    install_python_packages(*(["mysql"] if uses_mysql else []))
    serve = [str(PYTHON), str(ROOT / "manage.py"), "serve", *sys.argv[1:]]
    if os.name != "nt":
        os.execv(PYTHON, serve)
    # Windows cannot replace a process. Ctrl+C reaches both, and is the server's to handle.
    server = subprocess.Popen(serve)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.exit(server.wait())


if __name__ == "__main__":
    main()
