import socket
import sys


def reserve_port():
    """Returns a free port of the loopback, and the socket that keeps it until it is closed.

    On Linux a server can still bind that port, while no other test is given it, even between two starts.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    port = holder.getsockname()[1]
    if sys.platform != "linux":
        holder.close()
    return port, holder
