"""The programs that remake the bundled models of Quick, Draw!. They are not installed."""
