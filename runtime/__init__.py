"""Back ends, and the loading and saving of models."""
