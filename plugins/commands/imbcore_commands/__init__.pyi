from .reports import Report as Report
from .reports import Run as Run
from .reports import Tested as Tested
from .reports import report_for as report_for
from .training_rows import notice_training_rows as notice_training_rows
