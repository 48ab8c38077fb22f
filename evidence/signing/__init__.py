"""Keys, the trust file, signed statements and the rules of sign-off."""
