"""The options of a need for a server: `Need(Naming.SERVICE, "postgresql", ..., options=((Detail.PORT, "5433"),))`.

The need's name is postgresql, mysql, redis, valkey, mongodb, memcached, rabbitmq or ollama. The options of every need
for a server count once one of them is required. Where they disagree the weightier evidence wins, and then the earlier.
Values are plain text, and end up in the flake, so none may come from a private file.
"""

from enum import StrEnum, auto


class Detail(StrEnum):
    PORT = auto()
    USER = auto()  # may repeat
    PASSWORD = auto()  # of the user before it, or else of the server's own administrator
    DATABASE = auto()  # may repeat; for RabbitMQ, a virtual host
    EXTENSION = auto()  # PostgreSQL's, by its name in SQL or in nixpkgs, to install and create; may repeat
    AVAILABLE = auto()  # an extension to install only, as a migration would fail if it were there already
    VARIABLE = auto()  # `NAME=value`, a default for the server's clients; may repeat
    CONFIGURED = auto()  # with any value: the project's settings find the server without a variable for its URL
    SUPPLIED = auto()  # with any value: a compose file starts it in daily use, so only a proof has to
    TESTED = auto()  # with any value: CI's test job starts it, so a compose file does not stand in for it
