"""Whether an address leaves the machine."""

from ipaddress import ip_address


def is_this_machine(host: str | None) -> bool:
    """No host, or a path, is a database's local socket."""
    try:
        return not host or host.startswith("/") or ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
