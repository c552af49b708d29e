"""The ``pairseg`` command: a thin module per subcommand, each with ``add_parser``."""
