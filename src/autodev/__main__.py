"""Where the `autodev` command and `python -m autodev` begin."""

import gc


def main() -> None:
    # Start-up makes many objects and no garbage, so the default thresholds would only search them again and again.
    gc.set_threshold(100_000)
    try:
        from autodev.cli import main as cli

        cli.main()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
    finally:
        gc.freeze()  # spares the last search, on leaving


if __name__ == "__main__":
    main()
