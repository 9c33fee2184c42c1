"""Pictures of graphs and searches, and the HTML report."""
