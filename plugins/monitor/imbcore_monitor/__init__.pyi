from .result import Monitoring as Monitoring
from .watch import Watch as Watch
from .watch import monitor as monitor
