import socket
from types import SimpleNamespace

import pytest
from streamlit.web import cli as streamlit_cli

from fm_lab import cli, network
from fm_lab.classroom.store import CLASS_FILE_VARIABLE, get_class_store


@pytest.fixture
def streamlit_arguments(monkeypatch, tmp_path):
    """Record Streamlit's command line instead of starting the server."""
    recorded = []
    monkeypatch.setattr(streamlit_cli, "main", lambda arguments, **_: recorded.extend(arguments))
    monkeypatch.setenv(network.SHARED_HOST_VARIABLE, "")
    monkeypatch.setenv(CLASS_FILE_VARIABLE, "")
    monkeypatch.setattr("fm_lab.cli.serve.user_data_path", lambda *_, **__: tmp_path / "data")
    return recorded


def mock_network_interfaces(monkeypatch, **addresses):
    interfaces = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)] for name, address in addresses.items()
    }
    statuses = dict.fromkeys(interfaces, SimpleNamespace(isup=True))
    monkeypatch.setattr(network.psutil, "net_if_addrs", lambda: interfaces)
    monkeypatch.setattr(network.psutil, "net_if_stats", lambda: statuses)


def test_without_a_subcommand_the_options_are_passed_to_the_server(run_command, monkeypatch):
    calls = []
    monkeypatch.setattr(
        cli, "serve_app", lambda port, **options: calls.append({"port": port, **options}) or 7
    )
    assert run_command("").status == run_command("--port 9000 --share --no-browser").status == 7
    assert calls == [
        {"port": None, "share": False, "open_browser": True, "class_file": None},
        {"port": 9000, "share": True, "open_browser": False, "class_file": None},
    ]


def test_the_default_address_is_loopback(run_command, streamlit_arguments):
    result = run_command("--no-browser")
    assert result.status == 0
    assert "--server.address=127.0.0.1" in streamlit_arguments
    assert "Only this computer" in result.stdout


def test_a_port_in_use_is_refused(run_command, streamlit_arguments):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run_command(f"--no-browser --port {port}")
    result.assert_refused(f"cannot use port {port}: address already in use")
    assert not streamlit_arguments


def test_share_lists_the_physical_interface_first_and_warns(run_command, streamlit_arguments, monkeypatch):
    mock_network_interfaces(
        monkeypatch, lo="127.0.0.1", docker0="198.51.100.1", wlan0="192.0.2.7", eth0="169.254.0.5"
    )
    result = run_command("--no-browser --share")
    assert result.status == 0
    assert "Hand out this address: http://192.0.2.7:" in result.stdout
    assert "no password" in result.stdout
    assert {"--server.address=0.0.0.0", "--server.allowedHosts=192.0.2.7"} <= set(streamlit_arguments)


def test_share_without_a_network_is_refused(run_command, streamlit_arguments, monkeypatch):
    mock_network_interfaces(monkeypatch, lo="127.0.0.1")
    run_command("--no-browser --share").assert_refused("no network")
    assert not streamlit_arguments


def test_a_keyboard_interrupt_exits_with_status_0(run_command, monkeypatch):
    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(streamlit_cli, "_main_run", raise_interrupt)
    assert run_command("--no-browser").status == 0


def test_class_mode_is_off_without_share_or_class(run_command, streamlit_arguments, tmp_path):
    assert "Teacher" not in run_command("--no-browser").stdout
    assert get_class_store() is None
    assert [path.name for path in tmp_path.iterdir()] == ["titanic.csv"]


@pytest.mark.parametrize(("options", "name"), [("--share", "data/class.sqlite"), ("--class a.db", "a.db")])
def test_the_teachers_link_survives_a_restart(
    run_command, streamlit_arguments, monkeypatch, tmp_path, options, name
):
    mock_network_interfaces(monkeypatch, wlan0="192.0.2.7")
    for result in run_command(f"--no-browser {options}"), run_command(f"--no-browser {options}"):
        assert f"/teacher?token={get_class_store().teacher_token}\n" in result.stdout
        assert f"Class data is in {tmp_path / name}\n" in result.stdout
    assert ("--server.address=0.0.0.0" in streamlit_arguments) == (options == "--share")


def test_a_class_file_that_is_no_database_is_refused(run_command, streamlit_arguments):
    run_command("--no-browser --class titanic.csv").assert_refused("titanic.csv: file is not a database")
    assert not streamlit_arguments
