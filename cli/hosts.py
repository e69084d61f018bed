"""`followthrough hosts`: install, list and check agent hosts."""

import click


@click.group()
def hosts() -> None:
    """Install, list and check agent hosts."""


@hosts.command()
@click.argument("specs", metavar="NAME@VERSION...", nargs=-1, required=True)
def install(specs: tuple[str, ...]) -> None:
    """Install published hosts from npm: codex, context-mode or openclaw. Needs Node 24.

    They go in $FOLLOWTHROUGH_HOSTS_DIR, or else in your cache folder.
    """
    from followthrough.harness.hosts import install as installer

    for spec in specs:
        if spec not in installer.installed():
            click.echo(f"Installing {spec} ...", err=True)
        click.echo(f"{installer.install(spec)} is in {installer.hosts_dir()}")


@hosts.command("list")
def list_hosts() -> None:
    """List the hosts that --host can name."""
    from followthrough.harness.hosts.install import PACKAGES, hosts_dir, installed

    present = installed()
    click.echo("\n".join(["builtin", *present]))
    if absent := [name for name in PACKAGES if not any(label.startswith(f"{name}@") for label in present)]:
        advice = "Add one with `followthrough hosts install NAME@VERSION`."
        click.echo(f"Not installed in {hosts_dir()}: {', '.join(absent)}. {advice}", err=True)
