"""What a problem may be to a drug."""

from typing import Literal

Role = Literal["reaction", "indication", "benefit", "unclear"]
