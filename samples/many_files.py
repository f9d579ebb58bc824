"""Posters for a folder, here or on a Dask cluster. Usage: python many_files.py FOLDER OUT_FOLDER [SCHEDULER]"""

import sys

import vidsal_av as vidsal

if __name__ == "__main__":  # Worker processes import this file again.
    scheduler = sys.argv[3] if sys.argv[3:] else None
    result = vidsal.batch("thumbnail", [sys.argv[1]], sys.argv[2], {"aspect": "2:3"}, scheduler=scheduler)
    print(result.summary())
    sys.exit(bool(result.failed))
