from . import options as options
from . import terminal as terminal
from .group import main as main
