# The CMake package that other projects find.
