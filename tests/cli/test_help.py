import subprocess
import sys

SLOW_TO_IMPORT = {"inspect_ai", "jinja2", "numpy", "pandas", "pydantic", "rich", "scipy", "yaml"}
HELP = """
import sys
from followthrough.cli.main import main
main(["--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_help_lists_the_commands_without_importing_a_slow_library():
    result = subprocess.run([sys.executable, "-c", HELP], capture_output=True, text=True, check=True)
    assert "explore" in result.stdout
    assert SLOW_TO_IMPORT & set(result.stderr.split()) == set()
