"""Reports and baselines through the library."""

from pathlib import Path

import pytest

import edgeimg as library
from result_builder import FULL, board, npu, result, save


@pytest.mark.parametrize("report_format", ["junit", "markdown", "csv", "html"])
def test_the_library_gives_the_report_of_the_command(edgeimg, report_format):
    old, new = save(result(board(npu())), "old.json"), save(result(board(npu(2000.0))))
    assert edgeimg("report", new, "--baseline", old, f"--{report_format}", "by-command").code == 1
    results = [library.read_result(new)]
    comparison = library.compare_to_baseline(results, library.read_result(old))
    assert [change.status for change in comparison.changes] == ["slower"]
    assert not comparison.outcome.passed
    library.write_reports({report_format: "by-library"}, results, comparison)
    text = library.render_report(report_format, results, comparison)
    assert text.encode() == Path("by-library").read_bytes() == Path("by-command").read_bytes()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: library.render_report("htm", [FULL]), "did you mean 'html'"),
        (lambda: library.render_report("charts", [FULL]), "no report format 'charts'"),
        (lambda: library.write_reports({"csv": "absent/r.csv"}, [FULL]), "cannot write it"),
        (lambda: library.write_reports({"csv": "r", "html": "./r"}, [FULL]), "the same file"),
        (lambda: library.compare_to_baseline(FULL, FULL), "give a list of results"),
        (lambda: library.compare_to_baseline([FULL], FULL, float("nan")), "tolerance cannot be"),
        (lambda: library.compare_to_baseline([FULL], FULL, 5, ["modle"]), "did you mean 'model'"),
    ],
)
def test_a_bad_argument_is_an_error_of_edgeimgs(call, cause):
    with pytest.raises(library.EdgeimgError, match=cause):
        call()


def test_a_failure_that_was_edited_into_a_warning_does_not_pass():
    Path("r.json").write_text(FULL.to_json().replace('"fail"', '"warning"'))
    with pytest.raises(library.InputError, match="no check of a board has the status 'warning'"):
        library.read_result("r.json")
