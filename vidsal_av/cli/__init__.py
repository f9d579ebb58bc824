"""The `vidsal` command: options in, job called, errors out."""

import gc
import os
import sys
import warnings

import click

from vidsal_av.core.errors import VidsalError

from .commands import vidsal

_FFMPEG_HABITS = {
    "-y": "To replace an output, give --overwrite.",
    "-i": "The input needs no option before it.",
    "-s": "For a part of the video, give --start and --end; for its size, --size.",
    "-t": "For a part of the video, give --start and --end.",
}


def main() -> None:
    # BLAS would start a thread a core as NumPy loads, only for jobs to set them aside.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not sys.warnoptions:  # The libraries' warnings are for programmers, who can ask for them with PYTHONWARNINGS.
        warnings.simplefilter("ignore")
        os.environ["PYTHONWARNINGS"] = "ignore"  # For a batch's workers.
    gc.disable()  # Looking for cycles would only slow the imports. It resumes as the job starts.
    try:
        code = vidsal.main(prog_name="vidsal", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except click.NoSuchOption as error:
        code = _complain(f"{error.format_message()} {_FFMPEG_HABITS.get(error.option_name, '')}".strip(), 2)
    except click.ClickException as error:
        code = _complain(error.format_message(), 2)
    except VidsalError as error:
        code = _complain(str(error), error.exit_code)
    except MemoryError:
        code = _complain("out of memory", 1)
    except click.Abort:
        code = 130
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # A thread may be stuck on a silent pipe, and tearing down the libraries only takes time.


def _complain(message: str, code: int) -> int:
    click.echo(f"vidsal: {' '.join(message.splitlines())}", err=True)
    return code
