"""The built-in chat: pages that read the store, and hand what people do to the engine."""
