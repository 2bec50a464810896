"""The `pagemill` command."""

import sys

from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.systems import check_system


def main() -> None:
    try:
        check_system()
    except UsageError as error:
        print(f"pagemill: {error}", file=sys.stderr)
        sys.exit(2)
    from pagemill import cli  # only now, since its libraries may not load on another system

    cli.main()


if __name__ == "__main__":
    main()
