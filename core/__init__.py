"""What every other part needs: errors, files, text, progress, and the config. Imports no other part."""
