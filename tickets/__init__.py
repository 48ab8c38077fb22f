"""One module a tracker, and the delivery that all of them share."""
