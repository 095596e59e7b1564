from tests.cli.conftest import ana, server, uncircle
from tests.design.conftest import open_room, room

__all__ = ["ana", "open_room", "room", "server", "uncircle"]
