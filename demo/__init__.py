"""The HTTP server, and the Gradio page that can be mounted on it."""
