"""The built-in engine: it selects what people said, word for word, and knows nothing of Django."""
