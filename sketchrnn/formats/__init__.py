"""Files to drawings and back, one module a format."""
