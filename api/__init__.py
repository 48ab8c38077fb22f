"""One module a command. Each joins the steps, for Python and the command line alike."""
