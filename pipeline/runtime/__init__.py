"""Where work runs and what it costs: the cache, devices, a cluster, and estimates."""
