"""`followthrough hosts`: install, list and check agent hosts."""

from collections import Counter

import click


@click.group()
def hosts() -> None:
    """Install, list and check the agents and hosts to test."""


@hosts.command()
@click.argument("specs", metavar="NAME@VERSION...", nargs=-1, required=True)
def install(specs: tuple[str, ...]) -> None:
    """Install published agents from npm.

    NAME is claude-code, codex, context-mode, gemini-cli, openclaw, opencode, pi or qwen-code.
    You need Node 24. They go in $FOLLOWTHROUGH_HOSTS_DIR, or else in your cache folder.
    """
    from followthrough.harness.hosts import install as installer

    for spec in specs:
        installer.refuse_on_windows(spec)
        if spec not in installer.installed():
            click.echo(f"Installing {spec} ...", err=True)
        click.echo(f"{installer.install(spec)} is in {installer.hosts_dir()}")


@hosts.command("list")
def list_hosts() -> None:
    """List the installed agents, as --host names them."""
    from followthrough.harness.hosts.install import FLAVOURS, PACKAGES, hosts_dir, installed

    present = installed()
    click.echo("builtin")
    for label in present:
        click.echo("\n".join([label, *(f"{label}+{flavour}" for flavour in FLAVOURS.get(label.partition("@")[0], ()))]))
    if absent := [name for name in PACKAGES if not any(label.startswith(f"{name}@") for label in present)]:
        advice = "Add one with `followthrough hosts install NAME@VERSION`."
        click.echo(f"Not installed in {hosts_dir()}: {', '.join(absent)}. {advice}", err=True)


@hosts.command()
@click.argument("host")
@click.option("--traceback", is_flag=True, help="Show the traceback of each error that the host raises.")
def check(host: str, traceback: bool) -> None:
    """Check that a host keeps the host protocol.

    HOST is usually a host that you wrote in Python, named as module:factory. No model is needed.

    Exits with 1 if a check fails. It does not test whether the host keeps the goal: `followthrough run` does.
    """
    from followthrough.harness.hosts.conformance import check_host, traceback_of
    from followthrough.harness.scenario.errors import InputError

    try:
        results = check_host(host)
    except InputError as error:
        click.echo(traceback_of(error) if traceback else "", err=True, nl=False)
        raise
    for result in results:
        click.echo(f"{result.outcome:<8}{result.name}" + (f": {result.detail}" if result.detail else ""))
        if result.mend:
            click.echo(f"{'':<8}To mend it, {result.mend}.")
        if result.traceback:
            click.echo(result.traceback if traceback else f"{'':<8}Add --traceback to see where it was raised.")
    counts = Counter(result.outcome for result in results)
    click.echo(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))
    if counts["failed"]:
        raise SystemExit(1)
