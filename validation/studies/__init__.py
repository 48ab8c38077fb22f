"""The studies' scores, judged on the holdout. The module of the same name in pipeline/studies/ makes them."""
