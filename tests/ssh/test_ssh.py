"""The connection, against real dropbear and real OpenSSH."""

import contextlib
import os
import random
import shlex
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edgeimg import HostError, InputError
from edgeimg.board.session import open_session
from edgeimg.deployment.files import copy
from edgeimg.deployment.payload import BoardFile
from edgeimg.ssh import exchange
from edgeimg.ssh.connection import connect
from edgeimg.ssh.endpoint import resolve
from edgeimg.ssh.failures import ConnectionLost, TimedOut, Unreachable
from edgeimg.ssh.host_keys import known_key_types
from edgeimg.ssh.options import SshOptions
from helpers import wait_until
from rig.board import PASSWORD, free_port, make_key, new_dropbear_key
from rig.vendor import write

pytestmark = pytest.mark.usefixtures("home")


@pytest.fixture(params=["dropbear", "sshd"])
def board(request, boot):
    return boot(request.param)


@pytest.fixture
def link(board):
    with connect(board.host, SshOptions(identities=(board.key,))) as connection:
        yield connection


def whoami(host, **options):
    with connect(host, SshOptions(**options)) as connection:
        return connection.check("id -un", "ask").strip()


def reset(board):
    before = (board.root / "run/boot_id").read_text()
    board.reset()
    wait_until(lambda: (board.root / "run/boot_id").read_text() != before and board.answers())


def test_commands_give_their_status_and_both_streams(link):
    assert link.run("echo out; echo err >&2; exit 7") == (7, "out\n", "err\n")
    assert link.run("sh -c 'kill -SEGV $$'; exit $?").status == 139
    assert link.run("kill -KILL $$").status == -1
    assert link.run("cat").stdout == ""
    text = "it's $HOME `id` \\n \\c %s ü\n\t\\0101;"
    assert link.run(f"printf %s {shlex.quote(text)}").stdout == text
    assert link.run(":\n" * 20_000 + "cat", stdin=[b"after a long script"]).stdout.startswith(
        "after"
    )
    with pytest.raises(HostError, match=r"cannot look: .*No such file"):
        link.check("ls /nowhere", "look")


def test_commands_that_end_while_they_are_sent_to_keep_the_connection(link):
    def echo(number):
        return link.run(f"echo {number}", stdin=[bytes(50_000)] * (number % 3))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(echo, range(60))) == [(0, f"{n}\n", "") for n in range(60)]


def test_much_output_on_either_stream_does_not_block_the_input(link, monkeypatch):
    flood = "dd if=/dev/zero bs=1048576 count=3 2>/dev/null"
    done = link.run(f"{{ {flood}; }} >&2; cat", stdin=[bytes(3 * 2**20)])
    assert (done.status, len(done.stdout), len(done.stderr)) == (0, 3 * 2**20, 3 * 2**20)
    assert link.run("exit 4", stdin=iter(lambda: bytes(2**16), None)).status == 4
    monkeypatch.setattr(exchange, "MAX_OUTPUT_BYTES", 2**20)
    with pytest.raises(HostError, match="more than the limit"):
        link.run("cat /dev/zero")


def test_a_time_out_ends_the_remote_processes_and_keeps_the_output(board, link):
    with pytest.raises(TimedOut, match="within 2 s") as raised:
        link.run("trap '' TERM; echo so far; /bin/sleep 771 & /bin/sleep 772; :", seconds=2)
    assert raised.value.stdout == "so far\n"
    wait_until(lambda: not any("sleep 77" in line for line in board.command_lines()), 10)
    assert link.run("echo alive").stdout == "alive\n"


def test_ctrl_c_ends_the_remote_process_and_lets_it_clean_up(board, link):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        script = "trap 'touch /tmp/tidy' TERM; (echo; exec /bin/sleep 773) & wait"
        link.run(script, on_stdout=interrupt)
    wait_until(lambda: "/bin/sleep 773" not in board.command_lines(), 10)
    assert (board.root / "tmp/tidy").exists()


def test_a_dropped_connection_is_a_possible_reboot(board, link):
    before, seen = link.boot_id(), []
    with pytest.raises(ConnectionLost, match="may have rebooted") as raised:
        link.run("echo so far >&2; echo; sleep 60", on_stdout=lambda _: seen.append(board.reset()))
    assert (raised.value.exit_code, len(seen)) == (3, 1)
    with pytest.raises(ConnectionLost):
        link.run(":")
    link.reconnect(30)
    assert link.boot_id() != before


def upload(link, path, data, mode=0o644):
    with open_session(link, 0, print) as session:
        copy(session, [BoardFile(path, data, mode)], root=False)


def test_files_go_both_ways_without_sftp(board, link):
    data = random.Random(0).randbytes(2**20 + 1)
    name = "-it's a $(model)"
    upload(link, f"/home/root/{name}", data, 0o755)
    stored = board.root / "home/root" / name
    assert (stored.read_bytes(), stored.stat().st_mode & 0o777) == (data, 0o755)
    assert link.read_file(name) == data

    with pytest.raises(HostError, match="cannot read /nowhere"):
        link.read_file("/nowhere")
    with pytest.raises(HostError, match="it is a directory"):
        upload(link, "/tmp", data)


def test_an_upload_to_a_full_disk_leaves_the_old_file(boot):
    board = boot()
    with connect(board.host) as link:
        link.check("mount -t tmpfs -o size=64k none /tmp && echo old >/tmp/model", "prepare")
        with pytest.raises(HostError, match="No space left"):
            upload(link, "/tmp/model", bytes(2**20))
        assert link.run("ls -A /tmp; cat /tmp/model").stdout == "model\nold\n"


def test_root_needs_nothing_on_dropbear_and_the_host_key_is_remembered(boot, home, need):
    board, notices = boot(), []
    others = "# mine\nelsewhere ssh-ed25519 AAAA\n\xe9 not a line"
    write(home / "known_hosts", others)
    assert whoami(board.host, on_notice=notices.append) == "root"
    assert whoami(board.host, on_notice=notices.append) == "root"
    assert [notice.split()[0] for notice in notices] == ["Remembered"]

    new_dropbear_key(board.root, need)
    reset(board)
    remembered = (home / "known_hosts").read_text()
    with pytest.raises(HostError, match=r"(?s)known_hosts:4: .* has changed.*--new-host-key"):
        whoami(board.host, wait_seconds=60)
    assert (home / "known_hosts").read_text() == remembered
    assert whoami(board.host, new_host_key=True) == whoami(board.host) == "root"
    *kept, line = (home / "known_hosts").read_text().splitlines()
    assert kept == others.splitlines()
    assert line not in remembered


def test_openssh_and_edgeimg_read_each_others_known_hosts(boot, home, need):
    board, known = boot("sshd"), home / "known_hosts"
    ssh = [need("ssh"), "-F", "none", "-i", board.key, "-p", str(board.port), "-oBatchMode=yes"]
    ssh += [f"-oUserKnownHostsFile={known}", "-oUpdateHostKeys=no", "root@127.0.0.1"]
    write(home / "config", f"StrictHostKeyChecking yes\nIdentityFile {board.key}")
    with pytest.raises(HostError, match="is not known"):
        whoami(board.host)
    # Hashed, and of the type that is not our first choice.
    first = ["-oStrictHostKeyChecking=no", "-oHashKnownHosts=yes"]
    subprocess.run([*ssh, *first, "-oHostKeyAlgorithms=ecdsa-sha2-nistp256", ":"], check=True)
    assert whoami(board.host) == "root"

    known.write_text("@revoked * " + known.read_text().split(" ", 1)[1] + known.read_text())
    with pytest.raises(HostError, match="is revoked"):
        whoami(board.host, new_host_key=True)
    known.unlink()
    whoami(board.host, new_host_key=True)
    subprocess.run([*ssh, "-oStrictHostKeyChecking=yes", ":"], check=True)


def test_passwords_come_from_the_environment_or_a_prompt(board, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    host = f"tester@{board.host}"
    with pytest.raises(HostError, match="set EDGEIMG_SSH_PASSWORD"):
        whoami(host)
    assert whoami(host, ask_secret=lambda _: PASSWORD) == "tester"
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
    assert whoami(host) == "tester"
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", "w0rd but wrong")
    with pytest.raises(HostError, match="refused the log-in of tester") as raised:
        whoami(host, wait_seconds=60)
    assert "w0rd" not in str(raised.value) + caplog.text


def test_keys_come_from_files_and_from_the_agent(boot, home, need, monkeypatch, tmp_path_factory):
    board = boot("sshd")
    keys = [
        make_key(home / "id_rsa", "rsa"),
        make_key(Path("locked").absolute(), passphrase="open up"),
    ]
    write(
        board.root / "home/root/.ssh/authorized_keys",
        "".join(Path(f"{key}.pub").read_text() for key in keys),
    )
    assert whoami(board.host) == "root"
    keys[0].rename("rsa")
    assert whoami(board.host, identities=(keys[1],), ask_secret=lambda _: "open up") == "root"
    for unusable in (keys[1], Path("locked.pub"), Path("nowhere")):
        with pytest.raises(InputError, match="cannot use this key"):
            whoami(board.host, identities=(unusable,))

    agent_socket = tmp_path_factory.mktemp("a") / "s"
    monkeypatch.setenv("SSH_AUTH_SOCK", str(agent_socket))
    with subprocess.Popen([need("ssh-agent"), "-D", "-a", agent_socket]) as agent:
        try:
            wait_until(agent_socket.exists)
            strangers = [make_key(f"stranger{number}") for number in range(7)]
            subprocess.run([need("ssh-add"), "-q", "rsa", *strangers], check=True)
            assert whoami(board.host) == "root"
            # Eight keys are more than the server lets anyone try.
            monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
            assert whoami(f"tester@{board.host}") == "tester"
        finally:
            agent.terminate()


def test_sudo_gets_the_password_and_the_command_never_does(boot, monkeypatch):
    board, asked = boot("sshd"), []
    options = SshOptions(
        identities=(board.key,), ask_secret=lambda text: asked.append(text) or PASSWORD
    )
    with connect(f"tester@{board.host}", options) as link:
        for _ in range(2):
            assert link.run("id -u; cat", root=True, stdin=[b"data"]) == (0, "0\ndata", "")
        assert len(asked) == 1
        assert "w0rd" not in link.run("cat /proc/[0-9]*/cmdline; env", root=True).stdout
        with pytest.raises(TimedOut):
            link.run("/bin/sleep 774; :", root=True, seconds=2)
        wait_until(lambda: "/bin/sleep 774" not in board.command_lines(), 10)
        write(board.root / "etc/sudoers", "Defaults !fqdn\ntester ALL=(ALL) NOPASSWD: ALL\n")
        assert link.run("cat", root=True, stdin=[b"data"]).stdout == "data"


@pytest.mark.parametrize(
    ("user", "password", "cause"),
    [
        ("tester", "", "sudo wants a password"),
        ("tester", "wrong w0rd", "sudo refused the password"),
        ("guest", PASSWORD, "not in the sudoers"),
        ("fresh", PASSWORD, "the password has expired"),
    ],
)
def test_what_stops_sudo_is_named(boot, monkeypatch, user, password, cause):
    board = boot("sshd")
    monkeypatch.setenv("EDGEIMG_SUDO_PASSWORD", password)
    with (
        connect(f"{user}@{board.host}", SshOptions(identities=(board.key,))) as link,
        pytest.raises(HostError, match=cause) as raised,
    ):
        link.run("touch /ran", root=True)
    assert "w0rd" not in str(raised.value)
    assert not (board.root / "ran").exists()


def test_an_expired_password_is_named_with_either_way_of_asking(boot, monkeypatch):
    board = boot("sshd")
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
    with pytest.raises(HostError, match="the password has expired"):
        whoami(f"fresh@{board.host}")
    with (board.root / "etc/sshd_config").open("a") as config:
        config.write("PasswordAuthentication no\n")
    reset(board)
    assert whoami(f"tester@{board.host}") == "tester"
    with pytest.raises(HostError, match="the password has expired"):
        whoami(f"fresh@{board.host}")


def test_the_configuration_leads_through_jump_hosts(boot, home, need, monkeypatch):
    board, gate = boot(), boot("sshd")
    write(home / "config", "Include lab/*.conf\nHost gate\n  HostName 127.0.0.1  # here\n")
    write(
        home / "lab/boards.conf",
        f"""Host frdm piped
            HostName 127.0.0.1
            Port {board.port}
        Host frdm
            ProxyJump gate,guest@gate
        Host piped
            ProxyCommand {need("busybox")} nc %h %p
        Host gate
            User tester
            Port {gate.port}
            IdentityFile {gate.key}
        """,
    )
    with connect("frdm") as link:
        assert link.run("id -un").stdout == "root\n"
        assert {"sshd: tester", "sshd: guest"} <= set(gate.command_lines())
        link.reboot(30)
    with connect("piped") as link:
        link.reboot(30)
        assert link.run("id -un").stdout == "root\n"

    # The board's password and --new-host-key are not for the way there.
    monkeypatch.setenv("EDGEIMG_SSH_PASSWORD", PASSWORD)
    gate.key.unlink()
    with pytest.raises(HostError, match="gate: it refused the log-in"):
        whoami("frdm")
    write(home / "known_hosts", f"[127.0.0.1]:{gate.port} ssh-ed25519 AAAA\n")
    with pytest.raises(HostError, match=r"host key of gate .* has changed"):
        whoami("frdm", new_host_key=True)


def test_waiting_for_a_boot(boot):
    board = boot()
    os.mkfifo(board.root / "run/go")
    write(board.root / "etc/at-boot", "cat /run/go\n")
    board.reset()
    wait_until(lambda: not board.answers())
    with pytest.raises(Unreachable, match="--wait"):
        whoami(board.host)

    def let_it_boot(notice):
        if notice.startswith("Waiting"):
            (board.root / "run/go").write_text("\n")

    assert whoami(board.host, wait_seconds=60, on_notice=let_it_boot) == "root"


def test_a_port_that_is_closed_or_not_ssh_is_one_clear_error(capfd):
    with pytest.raises(Unreachable, match="Connection refused"):
        whoami(f"127.0.0.1:{free_port()}")
    with socket.create_server(("127.0.0.1", 0)) as server:

        def hang_up():
            with contextlib.closing(server.accept()[0]) as peer:
                peer.sendall(b"HTTP/1.1 400 Bad Request\r\n")

        threading.Thread(target=hang_up, daemon=True).start()
        with pytest.raises(Unreachable, match="cannot reach SSH"):
            whoami(f"127.0.0.1:{server.getsockname()[1]}")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("board", ("root", "board", 22, "board")),
        ("me@Board.lab:2222", ("me", "Board.lab", 2222, "[board.lab]:2222")),
        ("[::1]:23", ("root", "::1", 23, "[::1]:23")),
        ("fe80::1%usb0", ("root", "fe80::1%usb0", 22, "fe80::1%usb0")),
        ("lab", ("torizon", "localhost", 24, "verdin")),
        ("root@lab:25", ("root", "localhost", 25, "verdin")),
    ],
)
def test_what_is_typed_wins_over_the_configuration(home, address, expected):
    write(
        home / "config", "Host lab\nHostName localhost\nUser=torizon\nPort 24\nHostKeyAlias verdin"
    )
    found = resolve(address)
    assert (found.user, found.host, found.port, found.key_name) == expected


@pytest.mark.parametrize(
    ("written", "files"), [('"/a b/k"', ["/a b/k"]), ('"/a b" /c  # two', ["/a b", "/c"])]
)
def test_a_file_of_host_keys_may_have_a_space(home, written, files):
    write(home / "config", f"UserKnownHostsFile {written}")
    assert list(map(str, resolve("lab").known_hosts)) == files


@pytest.mark.parametrize(
    "address", ["", "a b", "a;id", "-oX", "a:0", "a:99999", "a:b", "$(id)@a", "root:w0rd@a", "a\n"]
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="is not a host") as raised:
        resolve(address)
    assert "w0rd" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Include config", "nested more than 8"),
        ("ProxyJump gate", "in a circle"),
        ("Port many", "many"),
        ("Host", "Unparsable"),
    ],
)
def test_a_bad_configuration_is_refused(home, text, cause):
    write(home / "config", text)
    with pytest.raises(InputError, match=f"config: .*{cause}"):
        resolve("board")


@pytest.mark.parametrize(
    ("patterns", "is_known"),
    [
        ("[Board.lab]:2222", True),
        ("other,[*.lab]:22??", True),
        ("*,![board.lab]:*", False),
        ("board.lab", False),
        ("[a-z]*", False),
    ],
)
def test_known_hosts_has_only_two_wildcards(home, patterns, is_known):
    write(home / "known_hosts", f"{patterns} ssh-ed25519 AAAA\n")
    assert bool(known_key_types(resolve("BOARD.lab:2222"))) is is_known
