add_library(heddle_metrics INTERFACE)
