cuspill_library(command
  SOURCES ClangCommand.cpp CompileCommand.cpp Database.cpp NvccCommand.cpp NvccOptions.cpp
          NvccQuoting.cpp TidyArguments.cpp Trust.cpp
  USES cuspill_model ${CUSPILL_LIBCLANG})
