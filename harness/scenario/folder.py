from followthrough.harness.scenario.starting_folder import folder_paths  # noqa MOVED
from followthrough.harness.scenario.starting_folder import left_out_note  # noqa MOVED
from followthrough.harness.scenario.starting_folder import sandbox_folder  # noqa MOVED
from followthrough.harness.scenario.starting_folder import folder_of  # noqa MOVED
from followthrough.harness.scenario.starting_folder import contents_digest  # noqa MOVED
