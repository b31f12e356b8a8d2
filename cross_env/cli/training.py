from cross_env.cli.options import Commands


def add_commands(commands: Commands) -> None:
    pass
