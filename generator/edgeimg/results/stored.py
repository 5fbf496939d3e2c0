"""Where a result is stored, and how it is read back."""

import os
from datetime import datetime
from pathlib import Path

from edgeimg.results.record import VERSION, Result
from edgeimg.util.exports import exported
from edgeimg.util.files import read_bytes
from edgeimg.util.json_files import JsonFormat
from edgeimg.util.paths import StrPath, where_is

MAX_BYTES = 128 * 2**20
_FIX = "name a file as 'edgeimg validate' or 'edgeimg bench' wrote it"
_FORMAT = JsonFormat(Result, "a result", _FIX, VERSION)


@exported
def read_result(path: StrPath) -> Result:
    where = where_is(Path(path))
    content = _FORMAT.decode(read_bytes(Path(path), MAX_BYTES), where)
    if "boards" not in content:
        holds = "only the errors of a command" if "errors" in content else "no boards"
        _FORMAT.refuse(f"this is not a result: it holds {holds}", where)
    result = _FORMAT.convert(content, where)
    # Only `doctor` warns. Here the word would turn an edited failure into a pass.
    if any(check.status == "warning" for board in result.boards for check in board.checks):
        _FORMAT.refuse("this file is damaged: no check of a board has the status 'warning'", where)
    return result


def new_result_file(work_dir: Path, kind: str) -> Path:
    (work_dir / "results").mkdir(parents=True, exist_ok=True)
    return work_dir / "results" / f"{kind}-{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.json"
