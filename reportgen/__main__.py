"""The entry point. Even a dependency that fails to load must not exit with 1."""

from reportgen.commands.exits import run


def _command() -> None:
    from reportgen.cli import command

    command()


def main() -> None:
    run(_command)


if __name__ == "__main__":
    main()
