"""The exported flash functions: `run_flash`, paths as text, and errors of one family."""

import tempfile
from pathlib import Path

import pytest

import edgeimg as library
from edgeimg import FlashCallbacks, FlashRequest, HostError, InputError, Rejected, run_flash
from rig import deploy
from rig.board_ends import EasyInstaller, running
from rig.deploy import FOLDER
from rig.images import MIB, Disk
from rig.vendor import write

LONG_NAME = "x" * 300


def test_run_flash_asks_informs_and_reports(capsys, edgeimg):
    image, out, calls = str(Disk().save("zst")), write(Path("out"), "old"), []
    request = FlashRequest(image=image, to=out, bmap="a.wic.bmap")
    with pytest.raises(Rejected, match="out: nothing was written"):
        run_flash(request, FlashCallbacks(confirm=lambda question, where: False))
    assert out.read_text() == "old"

    callbacks = FlashCallbacks(on_progress=calls.append, on_summary=calls.append)
    report = run_flash(request, callbacks)
    assert out.read_bytes() == Disk().data
    assert isinstance(calls[0], library.Progress)
    assert calls[-1].startswith("Wrote and verified")
    assert capsys.readouterr() == ("", "")
    printed = edgeimg("flash", image, "--to", out, "--yes", "--json").json
    assert {"version": 1, **report.as_dict(), "seconds": printed["seconds"]} == printed


def test_run_flash_over_ssh(card, boot):
    board, loop = boot(), card()
    to = board.plug(loop)
    report = run_flash(FlashRequest(image=Disk().save(), host=board.host, to=to, reboot=True))
    assert (report.verified, report.rebooted, report.runs_from_written) == (True, True, False)
    assert loop.read() == Disk().on_card(8 * MIB)


def test_every_path_may_be_text(project):
    deploy.toradex()
    project("", "[verdin-imx95]")
    library.generate(library.make_plans())
    files = {"project_file": "edgeimg.yaml", "manifest": "generated/verdin-imx95/manifest.json"}
    route = "easy-installer-stick"
    job = library.plan_flash("verdin-imx95", route, str(FOLDER), **files)
    assert isinstance(job.artefact, library.FlashArtefact)
    assert library.write_stick(library.prepare_stick(job, ".")).written_bytes
    request = FlashRequest(image=str(FOLDER), machine="verdin-imx95", route=route, to=".", **files)
    assert run_flash(request).verified
    with pytest.raises(InputError, match="no build of verdin-imx95"):
        run_flash(FlashRequest(machine="verdin-imx95", route=route, to=".", work_dir="work"))
    image = library.open_image(Disk().save())
    with library.open_medium("out", image) as medium:
        library.write_image(image, medium)
    assert Path("out").read_bytes() == Disk().data


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": None}, "name an image"),
        ({"machine": "imx93-fdrm"}, "did you mean 'imx93-frdm'"),
        ({"machine": "imx93-frdm", "route": "crad"}, "use --route card"),
        ({"machine": "imx93-frdm", "accept_licenses": ("nxp-eual",)}, "did you mean 'nxp-eula'"),
        ({"minutes": float("nan")}, "the time limit cannot be nan"),
        ({"minutes": -1}, "the time limit cannot be -1"),
        ({"lab": "a", "to": None}, "the lab has no board 'a'"),
    ],
)
def test_a_bad_request(fields, cause):
    with pytest.raises(InputError, match=cause):
        run_flash(FlashRequest(**{"image": Disk().save(), "to": "out", **fields}))
    assert not Path("out").exists()


def test_a_bad_port():
    job = library.plan_flash("verdin-imx95", None, deploy.toradex(license=None)[0])
    with running(EasyInstaller()) as module, pytest.raises(InputError, match="no port 70000"):
        library.install_image(library.prepare_install(job, module.address), port=70_000)


def test_an_os_error_leaves_as_a_host_error(monkeypatch):
    image = library.open_image(Disk().save())
    stick_job = library.plan_flash("verdin-imx95", None, deploy.toradex()[0])
    deploy.noise("scripts/create_sdcard_from_flashlayout.sh")
    call = library.prepare_tool(library.plan_flash("stm32mp257f-dk", "stm32-card", deploy.st()))
    monkeypatch.setattr(tempfile, "tempdir", "nowhere")
    for attempt in (
        lambda: run_flash(FlashRequest(image=image.file, to=LONG_NAME)),
        lambda: library.plan_flash("imx93-frdm", None, LONG_NAME),
        lambda: library.open_medium(LONG_NAME, image).__enter__(),
        lambda: library.prepare_stick(stick_job, LONG_NAME),
        lambda: library.run_tool(call),
        lambda: library.assemble_card(call).__enter__(),
    ):
        with pytest.raises(HostError):
            attempt()


def test_the_callers_own_error_passes_through_a_medium_and_leaves_no_file():
    with (
        pytest.raises(OSError) as raised,
        library.open_medium("out", library.open_image(Disk().save())),
    ):
        raise OSError("mine")
    assert type(raised.value) is OSError
    assert not Path("out").exists()
