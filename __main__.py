"""`python -m tumbledown`."""

if __name__ == "__main__":
    from .cli.commands import main

    raise SystemExit(main())
