"""Model servers behind one protocol, and cleaning their replies."""
