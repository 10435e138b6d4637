# cmake -DFILE=… -P: removes a library's search path, which conda's compiler adds by itself.
file(RPATH_REMOVE FILE "${FILE}")
