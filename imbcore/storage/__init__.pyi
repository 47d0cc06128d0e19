from .atomic import replacing as replacing
from .atomic import require_writable as require_writable
