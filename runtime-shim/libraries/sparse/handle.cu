// Handles, versions and the texts of errors.
#include "handle.h"

#include <iterator>

using namespace culantro::sparse;

Status cusparseCreate(Handle* handle) {
  return cudaFree(nullptr) ? CUSPARSE_STATUS_NOT_INITIALIZED : create(handle);
}

Status cusparseDestroy(Handle handle) { return destroy(handle); }

Status cusparseSetStream(Handle handle, cudaStream_t stream) {
  return guard(handle, [&] { handle->stream = stream; });
}

Status cusparseGetStream(Handle handle, cudaStream_t* stream) {
  return guard(handle, [&] { given(stream) = handle->stream; });
}

Status cusparseSetPointerMode(Handle handle, cusparsePointerMode_t mode) {
  return guard(handle, [&] {
    require(unsigned(mode) <= CUSPARSE_POINTER_MODE_DEVICE);
    handle->pointer_mode = mode;
  });
}

Status cusparseGetPointerMode(Handle handle, cusparsePointerMode_t* mode) {
  return guard(handle, [&] { given(mode) = handle->pointer_mode; });
}

Status cusparseGetVersion(Handle handle, int* version) {
  return guard(handle, [&] { given(version) = CUSPARSE_VERSION; });
}

Status cusparseGetProperty(libraryPropertyType type, int* value) {
  return guard([&] {
    const int parts[] = {CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH};
    require(unsigned(type) <= PATCH_LEVEL);
    given(value) = parts[type];
  });
}

#define STATUS(name, text) {"CUSPARSE_STATUS_" #name, text}
static const struct {
  const char *name, *text;
} statuses[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "initialization error"),
    STATUS(ALLOC_FAILED, "out of memory"),
    STATUS(INVALID_VALUE, "invalid value"),
    STATUS(ARCH_MISMATCH, "architecture mismatch"),
    STATUS(MAPPING_ERROR, "texture memory mapping error"),
    STATUS(EXECUTION_FAILED, "kernel launch failure"),
    STATUS(INTERNAL_ERROR, "internal error"),
    STATUS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"),
    STATUS(ZERO_PIVOT, "zero pivot"),
    STATUS(NOT_SUPPORTED, "operation not supported"),
    STATUS(INSUFFICIENT_RESOURCES, "insufficient resources"),
};

const char* cusparseGetErrorName(Status status) {
  return size_t(status) < std::size(statuses) ? statuses[status].name : "unrecognized error code";
}

const char* cusparseGetErrorString(Status status) {
  return size_t(status) < std::size(statuses) ? statuses[status].text : "unrecognized error code";
}
