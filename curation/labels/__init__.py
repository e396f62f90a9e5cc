"""Label sets: building them from verdicts, tracing a label to its sentence, and exports."""
