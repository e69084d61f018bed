import json
import subprocess

import pytest

from followthrough.harness.privacy.files import IGNORED, SECRET, select_files, select_folder
from tests.harness.privacy.samples import HEX, PRIVATE_KEY, RANDOM

TOKEN = f"ghp_{RANDOM[:36]}"
SECRET_FILES = {
    "deploy_key": "",
    ".env-prod": "",
    ".docker/config.json": "{}",
    "token.json": "{}",
    "service-account.json": "{}",
    "ops/host": PRIVATE_KEY,
    "shop-4711.json": json.dumps({"private_key": PRIVATE_KEY}),
    "oauth.json": json.dumps({"refresh_token": RANDOM[:40]}),
    "db.yml": "password: plumtrombone\n",
    "mail.toml": 'password = "Football#71"\n',
    "shop.toml": 'password = "Greatest#2041"\n',
    "stage.json": json.dumps({"api_key": f"test-{RANDOM[:24]}"}),
    "backup.sh": "mysqldump -u root -pTr0ub4dor shop\n",
    "local_settings.py": 'DB_PASSWORD = "plumtrombone"\n',
    "client.js": f'const apiKey = "{HEX[:32]}";\n',
    "tests/test_api.py": f'call("{TOKEN}")\n',
    "notes.md": f"Use {TOKEN}\n",
    "api_token": f"{HEX[:32]}\n",
    "profile.ps1": f"\ufeff$t = '{TOKEN}'".encode("utf-16-le"),
    "windows.ini": "DB_PASSWORD=Tr0ub4dor\r\n".encode("utf-16"),
    "env.production": "DEBUG=0\nDB_PASSWORD=Tr0ub4dor\n",
    "setup.txt": f"export SHOP_API_KEY={RANDOM[:18]}\n",
}
ORDINARY_FILES = {
    ".env.example": "API_KEY=your-key\nDB_PASSWORD=changeme\n",
    "auth.py": 'def login(password: str, key: RSAPrivateKey):\n    return post(token=read("token"))\n',
    "compose.yaml": "POSTGRES_PASSWORD: postgres\nAPI_TOKEN: ${API_TOKEN}\n",
    "tests/test_login.py": 'login(password="hunter22")\n',
    "README.md": "export DB_PASSWORD=yourpassword\nAPI_KEY=your_api_key_here\n",
    "windows.txt": "Ask for the password.\r\n".encode("utf-16"),
    "ci.yaml": "password: test-password-123\napi_key: sk-fake-xxxxxxxxxxxxxxxxxxxxxxxx\ntoken: abcdef1234567890\n",
    "de.json": '{"password": "Passwort"}',
    "keys.py": 'HEADER = "-----BEGIN PRIVATE KEY-----"\n',
    "logo.png": bytes(range(256)),
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    (tmp_path / "gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.org\n")
    return write(tmp_path / "project", {"main.py": "print(1)\n"})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def commit(folder):
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(folder, *arguments)


def chosen(folder, *include):
    """The files shared outside `.git`, and the reason for each path left out."""
    selection = select_folder(folder, include=[folder / name for name in include])
    shared = {path.relative_to(folder).as_posix() for path in selection.paths if ".git" not in path.parts}
    return shared, {path.relative_to(folder).as_posix(): reason for path, reason in selection.left_out.items()}


def test_secrets_are_found_by_name_and_content_and_ordinary_files_stay(project):
    write(project, SECRET_FILES | ORDINARY_FILES)
    assert chosen(project) == ({"main.py", *ORDINARY_FILES}, dict.fromkeys(SECRET_FILES, SECRET))


def test_a_list_is_judged_as_a_folder_is(project):
    write(project, {".gitignore": "mine.py\n", "mine.py": "", "notes.md": TOKEN, "asked.md": TOKEN})
    paths = [project / name for name in ("main.py", "asked.md", "mine.py", "notes.md")]
    selection = select_files(paths, include=[paths[1]])
    assert (selection.paths, selection.left_out) == (paths[:2], {paths[2]: IGNORED, paths[3]: SECRET})


def test_an_edited_file_is_judged_again(project):
    assert chosen(project) == ({"main.py"}, {})
    write(project, {"main.py": TOKEN})
    assert chosen(project) == (set(), {"main.py": SECRET})


@pytest.mark.parametrize("rules", ["config/git/ignore", "mine", "project/.gitignore", "project/.git/info/exclude"])
def test_ignore_rules_from_outside_the_folder_hold_even_if_it_is_ignored_itself(project, tmp_path, rules):
    commit(project)
    if rules == "mine":
        git(project, "config", "--global", "core.excludesFile", str(tmp_path / rules))
    write(tmp_path, {rules: "*.private\nwork/\n"})
    write(project, {"work/a.private": "", "work/a.txt": ""})
    assert chosen(project / "work") == ({"a.txt"}, {"a.private": IGNORED})


def test_a_file_that_git_tracks_is_not_ignored(project):
    commit(write(project, {"build/kept.js": ""}))
    write(project, {".gitignore": "build/\n", "build/out.js": ""})
    assert chosen(project) == ({".gitignore", "main.py", "build/kept.js"}, {"build/out.js": IGNORED})


def test_a_named_folder_keeps_its_secrets_and_a_named_file_brings_no_neighbours(project):
    write(project, {".gitignore": "data/\n", "data/a.csv": "", "data/b.csv": "", "data/key": PRIVATE_KEY})
    assert chosen(project, "data")[1] == {"data/key": SECRET}
    assert chosen(project, "data/key")[1] == {"data/a.csv": IGNORED, "data/b.csv": IGNORED}


@pytest.mark.parametrize("login", [TOKEN, "bob:plumtrombone", "bob:Marzipan", "ci:test12345", f"oauth2:{HEX[:20]}"])
def test_a_clean_history_is_shared_without_the_remotes_password(project, tmp_path, login):
    commit(write(project, {".gitignore": ".env\n", ".env": "A=1"}))
    git(project, "remote", "add", "origin", f"https://{login}@git.example.org/shop.git")
    assert chosen(project)[1] == {".env": SECRET, ".git/config": SECRET}
    files = filter(lambda path: path.is_file(), select_folder(project).paths)
    copy = write(tmp_path / "copy", {path.relative_to(project): path.read_bytes() for path in files})
    assert git(copy, "log", "--format=%s") == "Start\n" and git(copy, "status", "--porcelain") == ""


@pytest.mark.parametrize("files", [{".env": "A=1"}, {"notes.md": TOKEN}])
@pytest.mark.parametrize("how", ["deleted", "only staged"])
def test_a_history_that_ever_held_a_secret_is_shared_only_by_name(project, files, how):
    commit(project)
    git(write(project, files), "add", "-A")
    if how == "deleted":
        commit(project)
    for name in files:
        (project / name).unlink()
    if how == "deleted":
        commit(project)
        git(project, "gc")
    assert chosen(project)[1] == {".git": "git history with likely secrets"}
    assert project / ".git/HEAD" in select_folder(project, include=[project / ".git"]).paths


def test_a_history_that_cannot_be_read_whole_is_left_out(project, monkeypatch):
    commit(project)
    monkeypatch.setattr("followthrough.harness.privacy.git.MAX_HISTORY_BYTES", 10)
    assert chosen(project)[1] == {".git": "git history too large to check"}
    monkeypatch.setenv("PATH", "")
    assert chosen(project)[1] == {".git": "git history that could not be checked"}
