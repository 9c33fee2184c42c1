"""The public functions. Each checks its options, runs steps of the pipeline, and names what comes out."""
