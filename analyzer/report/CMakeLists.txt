cuspill_library(report SOURCES Json.cpp Table.cpp Text.cpp TextTables.cpp USES cuspill_target)
