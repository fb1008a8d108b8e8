"""ConfigTemplates: their syntax, their variables and their output."""
