"""No value that the user typed is dropped in silence."""

import click
import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.cli.repeats import refuse_repeated_options
from followthrough.evals.run.models import parse_model_args
from followthrough.evals.run.settings import read_run_file
from followthrough.harness.hosts.adapters.agent.environment import parse_host_env
from followthrough.harness.scenario.errors import InputError


def options_of(command, path=()):
    yield from ((path, each) for each in command.params if isinstance(each, click.Option))
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from options_of(command.get_command(None, name), (*path, name))


def test_each_option_of_each_command_takes_all_its_values_or_refuses_a_second(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    refused = set()
    for path, option in options_of(main):
        flag = option.opts[0]
        if option.multiple:
            assert option.callback is None, f"{flag} could drop values"
        elif option.secondary_opts or not option.is_flag:
            typed = [flag, *option.secondary_opts] if option.is_flag else [flag, "1", flag, "2"]
            result = CliRunner().invoke(main, [*path, *typed])
            assert result.exit_code == 2, (path, flag)
            assert f"{flag} was given more than once" in result.stderr or "were both given" in result.stderr
            refused.add((*path, flag))
    assert refused > {("run", "--seed"), ("run", "--control"), ("explore", "--nudge"), ("new", "--sandbox")}
    assert not list(tmp_path.iterdir())


def test_a_subcommand_of_a_group_is_checked_and_one_value_may_be_said_twice():
    group = click.Group(commands=[click.Command("inner", params=[click.Option(["--out"])])])
    refuse_repeated_options(group, "outer", ["inner", "--out", "a", "--out=a"], click.Context(main))
    with pytest.raises(click.UsageError, match="--out was given more than once"):
        refuse_repeated_options(group, "outer", ["inner", "--out", "a", "--out=b"], click.Context(main))


def test_a_repeated_key_is_refused(tmp_path):
    with pytest.raises(InputError, match="-M top_k was given more than once"):
        parse_model_args(["top-k=1", "top_k=2"])
    with pytest.raises(InputError, match="--host-env MODE was given more than once"):
        parse_host_env(["MODE=a", "MODE=b"])
    for text in ("seed: 1\nseed: 2", "models: {model: a/b, args: {rate: 1, rate: 2}}"):
        (tmp_path / "run.yaml").write_text(text)
        with pytest.raises(InputError, match="duplicate key"):
            read_run_file(tmp_path / "run.yaml")
