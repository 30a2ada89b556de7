"""The use cases, in a folder for each flow. Each checks the caller and writes to the audit log.

Doors use the names listed in __init__.pyi alone. Each is imported on first use, for a quick start.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
