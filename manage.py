#!/usr/bin/env python3
"""The `gatesite` command, for a checkout."""

from gatesite.cli import main

if __name__ == "__main__":
    main()
