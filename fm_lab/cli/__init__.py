"""The `fm-lab` command. Each subcommand is imported on first use, so `--help` loads no numerical library."""

from collections.abc import Sequence

from fm_lab.cli.arguments import parse_arguments
lazy from fm_lab.cli.errors import run_reporting_errors
lazy from fm_lab.cli.grades import run_grades
lazy from fm_lab.cli.install_runtime import run_install_runtime
lazy from fm_lab.cli.predict import run_predict
lazy from fm_lab.cli.serve import serve_app
lazy from fm_lab.cli.train import run_train

EXIT_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line `arguments` (by default `sys.argv[1:]`), and return the exit status."""
    options = parse_arguments(arguments)
    try:
        if options.command is None:
            return serve_app(
                options.port,
                share=options.share,
                open_browser=not options.no_browser,
                class_file=options.class_file,
            )
        if options.command == "grades":
            return run_reporting_errors(run_grades, options)
        if options.command == "install-runtime":
            return run_install_runtime()
        return run_reporting_errors(run_train if options.command == "train" else run_predict, options)
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
