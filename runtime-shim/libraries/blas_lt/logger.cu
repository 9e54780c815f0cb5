#include "logger.h"

#include <cublasLt.h>

#include <mutex>

namespace culantro::blas::lt {
namespace {

constexpr int levels = 5;

std::mutex mutex;
// A bit for each level that is on.
std::atomic<int> mask{0};
std::atomic<bool> is_disabled{false};
std::atomic<cublasLtLoggerCallback_t> callback{nullptr};
FILE* file = nullptr;
bool owns_file = false;

bool is_on(Level level) { return mask >> (int(level) - 1) & 1 && !is_disabled; }

void write(Level level, const char* function, const char* message) {
  if (const auto call = callback.load()) return call(int(level), function, message);
  static const char* const names[levels] = {"Error", "Trace", "Hint", "Info", "Api"};
  const std::lock_guard lock(mutex);
  FILE* const to = file ? file : stdout;
  fprintf(to, "[cublasLt][%s][%s] %s\n", names[int(level) - 1], function, message);
  fflush(to);
}

Status set_file(FILE* next, bool is_owned) {
  const std::lock_guard lock(mutex);
  if (owns_file) fclose(file);
  file = next;
  owns_file = is_owned;
  return success;
}

}  // namespace

void log_plan(Level level, const char* function, const GemmProblem& p, const GemmPlan& plan) {
  if (!is_on(level)) return;
  char message[192];
  snprintf(message, sizeof message, "m=%lld n=%lld k=%lld batch=%lld algoId=%d splits=%d",
           (long long)p.m, (long long)p.n, (long long)p.k, (long long)p.batch, int(plan.kernel),
           plan.splits);
  write(level, function, message);
  if ((plan.packs_a || plan.packs_b) && is_on(Level::hint))
    write(Level::hint, function, "an operand's type, layout or alignment costs a copy");
}

Status logged(const char* function, Status status) {
  const Level level = status ? Level::error : Level::api;
  if (is_on(level)) write(level, function, cublasGetStatusName(status));
  return status;
}

}  // namespace culantro::blas::lt

using namespace culantro::blas;

Status cublasLtLoggerSetCallback(cublasLtLoggerCallback_t function) {
  lt::callback = function;
  return success;
}

Status cublasLtLoggerSetFile(FILE* file) { return lt::set_file(file, false); }

Status cublasLtLoggerOpenFile(const char* path) {
  FILE* const file = path ? fopen(path, "w") : nullptr;
  return file ? lt::set_file(file, true) : CUBLAS_STATUS_INVALID_VALUE;
}

Status cublasLtLoggerSetLevel(int level) {
  if (level < 0 || level > lt::levels) return CUBLAS_STATUS_INVALID_VALUE;
  return cublasLtLoggerSetMask((1 << level) - 1);
}

Status cublasLtLoggerSetMask(int mask) {
  lt::mask = mask;
  return success;
}

Status cublasLtLoggerForceDisable() {
  lt::is_disabled = true;
  return success;
}
