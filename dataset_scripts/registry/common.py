"""Licences and hosts that several corpora share."""

from ..corpus import Licence

CC_BY_SA = Licence("CC BY-SA 4.0", "cc-by-sa-4.0", permits_sharing=True)
CC_BY_NC_ND = Licence("CC BY-NC-ND 4.0", "cc-by-nc-nd-4.0")
NON_COMMERCIAL = Licence("non-commercial research only")
NONE_STATED = Licence("none stated", "unknown")
NOT_CHECKED = Licence("not checked", "unknown")

RAW = "https://raw.githubusercontent.com"
