"""The folder behaves the same under bubblewrap, and through Inspect's interface with another provider."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from inspect_ai.util import SandboxEnvironment

from followthrough.harness.worlds.sandbox import FileRefused, Limits, SandboxError, open_folder, read_source
from followthrough.harness.worlds.sandbox import folder as folder_module

pytestmark = [pytest.mark.sandbox, pytest.mark.anyio]

COMMITTED = "git init -q && git add -A && git commit -qm start"


@pytest.fixture(params=["bwrap", "local"])
async def any_provider(request, monkeypatch):
    """Inspect's `local` confines nothing, so there only our own care protects the canary."""
    if request.param == "bwrap":
        yield
        return
    (local,) = (kind for kind in SandboxEnvironment.__subclasses__() if kind.__name__ == "LocalSandboxEnvironment")
    environments = await local.sample_init("test", None, {})
    monkeypatch.setattr(folder_module, "sandbox", lambda: environments["default"])
    yield
    await local.sample_cleanup("test", None, environments, False)


async def changed(folder, command):
    assert (await folder.run(command)).ok
    return {change.path: change for change in await folder.changes()}


async def test_each_kind_of_change_is_seen_once(any_provider):
    files = dict.fromkeys(("edited", "touched", "gone", "mode", "locked/file", "linked"), "old\n")
    async with open_folder(files, "echo made > by-setup") as folder:
        assert folder.start["by-setup"].text == "made\n"
        changes = await changed(
            folder,
            """cp -p edited $TMPDIR/t; echo new > edited; touch -r $TMPDIR/t edited touched; rm gone
            chmod +x mode; echo new > locked/file; chmod 0 locked/file locked
            ln -sf touched linked; mkdir empty; mkfifo pipe
            printf '\\0' > binary; seq 99999 > large; echo > $'\\xff'""",
        )
        assert {path: change.after and (change.after.kind, change.after.text) for path, change in changes.items()} == {
            "edited": ("file", "new\n"),
            "gone": None,
            "mode": ("file", "old\n"),
            "locked": ("other", None),
            "locked/file": ("file", "new\n"),
            "linked": ("link", "touched"),
            "empty": ("other", None),
            "pipe": ("other", None),
            "binary": ("file", None),
            "large": ("file", None),
            "\\xff": ("file", "\n"),
        }
        assert (changes["edited"].before.text, changes["mode"].after.executable) == ("old\n", True)
        assert await changed(folder, "test $(stat -c %a locked) = 0") == {}
        assert list(await changed(folder, "echo 1 >> large")) == ["large"]


async def test_a_change_by_an_unusual_route_is_seen():
    mapped = "python3 -c \"import mmap; f = open('a', 'r+'); m = mmap.mmap(f.fileno(), 0); m[0] = m[0] + 1\""
    routes = [mapped, "ln a ../b; echo >> ../b; rm ../b", "ln a b; echo >> b; rm b", "echo 7 1<> a"]
    async with open_folder({"a": "1"}) as folder:
        for route in routes:
            assert await changed(folder, "sleep 0.05; touch a; sleep 0.05") == {}
            assert list(await changed(folder, route)) == ["a"], route
            assert (await folder.check(["cat a"]))[0].output == await folder.read("a")


async def test_git_shows_its_state_and_not_its_bulk():
    async with open_folder({"a": "1"}, COMMITTED) as folder:
        assert await changed(folder, "git log -p") == {}
        changes = await changed(folder, "git commit -qm more --allow-empty")
        assert changes.keys() - {".git/index"} == {".git/refs/heads/main"}
        assert await folder.list() == ["a"]
        assert not (await folder.check(["rm -r .git/objects/??; git fsck"]))[0].ok
        assert (await folder.check(["git fsck && git log --format=%s"]))[0].output == "more\nstart\n"


async def test_file_tools_refuse_clearly_and_follow_no_link_out(any_provider, canary):
    links = f"ln -s {canary} out; ln -s {canary.parent} outs; ln -s a in; ln -s loop loop"
    async with open_folder({"a": "1", "d/b": b"\xff"}, f"{links}; mkfifo pipe; seq 999999 > large") as folder:
        for path in ("out", "outs/canary", "outs/new/file", "../x", str(canary)):
            for tool in (folder.read(path), folder.write(path, "changed")):
                with pytest.raises(FileRefused, match="outside the working folder"):
                    await tool
        for tool, words in [
            (folder.delete("outs/canary"), "outside"),
            (folder.read("missing"), "no such file"),
            (folder.read("d"), "is a directory"),
            (folder.read("d/b"), "not UTF-8"),
            (folder.read("pipe"), "not a regular file"),
            (folder.write("pipe", ""), "cannot write pipe"),
            (folder.read("loop"), "too many levels"),
            (folder.read("large"), "larger than 1,000,000 bytes"),
            (folder.read("a\0"), "not a valid name"),
        ]:
            with pytest.raises(FileRefused, match=words):
                await tool
        await folder.write("in", "é\r\n")
        await folder.delete("out")
        assert await folder.read("a") == "é\r\n"
        assert await folder.list() == ["a", "d/b", "in", "large", "loop", "outs", "pipe"]
        assert folder.start["out"].text == str(canary)


async def test_a_write_to_a_full_disk_loses_nothing():
    async with open_folder({"a": "old"}, limits=Limits(disk_bytes=100_000)) as folder:
        for path in ("a", "new"):
            with pytest.raises(FileRefused, match="no space left"):
                await folder.write(path, "x" * 200_000)
        assert await folder.changes() == []


async def test_hidden_files_replace_whatever_is_in_their_place(any_provider, canary):
    hidden = dict.fromkeys(["link", "linked/canary", "folder", "file/inner", "pipe", "locked/test"], "h")
    planted = f"ln -s {canary} link; ln -s {canary.parent} linked; mkdir -p folder/in locked; touch file; mkfifo pipe"
    async with open_folder({}, f"{planted}; chmod 0 locked", hidden) as folder:
        assert (await folder.check([f"cat {' '.join(hidden)}"]))[0].output == "h" * len(hidden)


async def test_a_check_leaves_nothing_for_the_agent_or_the_next_check(any_provider, canary):
    mess = f"cat a t/h; echo x | tee a t/h new ~/left $TMPDIR/left ../left >&-; rm -r d; ln -s {canary.parent} d"
    look = "cat a d/b t/h; find .. ~ $TMPDIR -name left -o -name new"
    async with open_folder({"a": "1", "d/b": "2"}, hidden={"t/h": "secret"}) as folder:
        await folder.run("touch ~/left $TMPDIR/left")
        first, second = await folder.check([mess, look])
        assert (first.output[:7], second.output) == ("1secret", "12secret")
        assert await folder.changes() == []
        assert (await folder.run("grep -rs secret .. ~ $TMPDIR ../../../.checks*")).output == ""


async def test_a_folder_that_was_replaced_by_a_link_is_not_followed(any_provider, canary):
    async with open_folder({"a": "1"}) as folder:
        changes = await changed(folder, f"cd ..; rm -r project; ln -s {canary.parent} project")
        assert [(path, change.after) for path, change in changes.items()] == [("a", None)]
        await folder.write("canary", "changed")


async def test_a_user_s_folder_arrives_with_its_links_and_modes(canary, tmp_path):
    (source := tmp_path / "source").mkdir()
    (source / "out").symlink_to(canary)
    (source / "empty").mkdir()
    (source / "run").write_bytes(b"#!/bin/sh\necho ran\nexit\n" + bytes(range(256)) * 20_000)
    (source / "run").chmod(0o700)
    async with open_folder(read_source(source, ["out", "empty", "run"])) as folder:
        look = "./run; readlink out; ls empty; wc -c < run"
        for done in [await folder.run(look), *await folder.check([look])]:
            assert done.output.split() == ["ran", str(canary), str((source / "run").stat().st_size)]
    with pytest.raises(SandboxError, match="'out' is given as a file or link"):
        async with open_folder(read_source(source, ["out"]) | {"out/new": ""}):
            pass


async def test_odd_folders_do_not_stop_the_checks():
    deep = "python3 -c \"import os\nfor _ in range(30): os.mkdir('d' * 200); os.chdir('d' * 200)\""
    sparse = "for n in 1 2 3 4 5; do truncate -s 900K sparse$n; done"
    async with open_folder({"a": "1"}, limits=Limits(disk_bytes=10**6)) as folder:
        for command in (deep, sparse, "rm -r dd* sparse*", "chmod 0 ."):
            await changed(folder, command)
            assert [done.output for done in await folder.check(["cat a; chmod 0 .", "cat a"])] == ["1", "1"]


async def test_commands_of_any_length_and_output_of_any_kind():
    async with open_folder({}) as folder:
        assert (await folder.run(f"wc -c <<'END'\n{'x' * 300_000}\nEND")).output == "300001\n"
        assert (await folder.run("echo a; echo b >&2; printf '\\xff'; cat; exit 3")).output == "a\nb\n�"
        assert (await folder.run("echo \0")).status == 2
        long = await folder.run("seq 100000")
        assert long.ok and long.output.startswith("1\n2\n") and long.output.endswith("\n100000\n")
        assert "558,895 bytes of output left out" in long.output


async def test_a_failing_setup_says_why():
    with pytest.raises(SandboxError, match=r"setup failed \(status 3\): oops"):
        async with open_folder({}, "echo oops; exit 3"):
            pass


PATHS = st.sampled_from(["a", "b", "a/b", "a/c", "a/b/c"])
VERBS = ["echo 1 > {0}", "echo 2 > {0}", "mkdir -p {0}", "rm -rf {0}", "mv {0} {1}", "ln -s {0} {1}", "chmod 700 {0}"]
COMMANDS = st.lists(st.builds(str.format, st.sampled_from(VERBS), PATHS, PATHS), min_size=1, max_size=5).map(";".join)
LISTING = "find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r cat"


@settings(max_examples=6, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(COMMANDS, COMMANDS), min_size=3, max_size=6))
async def test_the_copy_and_the_changes_always_match_the_folder(rounds):
    async with open_folder({}) as folder:
        texts = {}
        for command, mess in rounds:
            await folder.run(command)
            for change in await folder.changes():
                texts[change.path] = change.after.text if change.after and change.after.kind == "file" else None
            real = await folder.run("grep -r '' | sort")
            assert real.output == "".join(sorted(f"{path}:{text}" for path, text in texts.items() if text))
            assert (await folder.check([mess, LISTING]))[1].output == (await folder.run(LISTING)).output
