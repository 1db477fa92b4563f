"""The network addresses of this computer, read from its interfaces without opening a socket."""

import ipaddress
import socket

import psutil

SHARED_HOST_VARIABLE = "FM_LAB_SHARED_HOST"  # the environment variable with the host for links and QR codes
_VIRTUAL_PREFIXES = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "vEthernet", "utun", "tun", "bridge")


def list_network_addresses() -> list[str]:
    """Return the IPv4 addresses that other hosts can reach, physical interfaces before virtual ones."""
    active_names = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    interfaces = sorted(psutil.net_if_addrs().items(), key=lambda item: item[0].startswith(_VIRTUAL_PREFIXES))
    addresses = [
        ipaddress.ip_address(entry.address)
        for name, entries in interfaces
        for entry in entries
        if name in active_names and entry.family == socket.AF_INET
    ]
    return [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
