"""Files of tables and of graphs."""
