// Clang's CUDA wrapper includes this header of cuRAND, which a small toolkit does not have.
