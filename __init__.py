"""Does this document say that this event happened? Event factuality in English and Chinese."""
