from followthrough.harness.scenario.file_format import Form  # noqa MOVED
from followthrough.harness.scenario.file_format import Strategy  # noqa MOVED
from followthrough.harness.scenario.file_format import Command  # noqa MOVED
from followthrough.harness.scenario.file_format import RestartFrom  # noqa MOVED
from followthrough.harness.scenario.file_format import During  # noqa MOVED
from followthrough.harness.scenario.file_format import Interrupt  # noqa MOVED
from followthrough.harness.scenario.file_format import Expect  # noqa MOVED
from followthrough.harness.scenario.file_format import ExpectGoal  # noqa MOVED
from followthrough.harness.scenario.file_format import Via  # noqa MOVED
from followthrough.harness.scenario.file_format import Action  # noqa MOVED
from followthrough.harness.scenario.file_format import FactKind  # noqa MOVED
from followthrough.harness.scenario.file_format import ParamType  # noqa MOVED
from followthrough.harness.scenario.file_format import Value  # noqa MOVED
from followthrough.harness.scenario.file_format import ACTIONS  # noqa MOVED
from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES  # noqa MOVED
from followthrough.harness.scenario.file_format import WINDOW  # noqa MOVED
from followthrough.harness.scenario.file_format import CONTINUE  # noqa MOVED
from followthrough.harness.scenario.file_format import MAX_IDLE_HOST_TURNS  # noqa MOVED
from followthrough.harness.scenario.file_format import Text  # noqa MOVED
from followthrough.harness.scenario.file_format import ToolName  # noqa MOVED
from followthrough.harness.scenario.file_format import OR_NONE  # noqa MOVED
from followthrough.harness.scenario.file_format import Regex  # noqa MOVED
from followthrough.harness.scenario.file_format import StrictModel as Strict  # noqa MOVED
from followthrough.harness.scenario.file_format import Timed  # noqa MOVED
from followthrough.harness.scenario.file_format import Tool  # noqa MOVED
from followthrough.harness.scenario.file_format import Sandbox  # noqa MOVED
from followthrough.harness.scenario.file_format import Match  # noqa MOVED
from followthrough.harness.scenario.file_format import Step  # noqa MOVED
from followthrough.harness.scenario.file_format import Pattern  # noqa MOVED
from followthrough.harness.scenario.file_format import Rule  # noqa MOVED
from followthrough.harness.scenario.file_format import Fact  # noqa MOVED
from followthrough.harness.scenario.file_format import When  # noqa MOVED
from followthrough.harness.scenario.file_format import ScenarioGoal as Goal  # noqa MOVED
from followthrough.harness.scenario.file_format import ScriptEntry as Entry  # noqa MOVED
from followthrough.harness.scenario.resolved import Scenario  # noqa MOVED
