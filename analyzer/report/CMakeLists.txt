cuspill_library(report SOURCES Formats.cpp Json.cpp Table.cpp Text.cpp TextTables.cpp USES cuspill_target)
