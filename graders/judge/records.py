from followthrough.graders.judge.calibration.records import CALIBRATED_KEY  # noqa MOVED
from followthrough.graders.judge.calibration.records import calibrated_judges  # noqa MOVED
from followthrough.graders.judge.calibration.records import calibrations_dir  # noqa MOVED
