/* libnvrtc. It keeps programs, and runs Culantro in a process of its own to compile each. So threads
   share nothing, and the library needs no runtime. translator/src/driver/nvrtc describes the
   request and the reply.

   The build defines ARCHITECTURES and, unless the library lies in a toolkit, COMPILER: a path. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <nvrtc.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Strings that lie end to end, each with its NUL. */
struct Strings {
  char *bytes;
  size_t size, count;
};

enum Field { STATUS, LOG, TEXT, HAS_CUBIN, LOWERED_NAMES };

struct _nvrtcProgram {
  /* The start of the request: the name, the source and the headers. */
  struct Strings sources;
  struct Strings expressions;
  struct Strings reply;
  int (*cancels)(void *, void *);
  void *payload;
};

static const int architectures[] = {ARCHITECTURES};
static _Atomic size_t pch_heap_size = 256 << 20;

/* Each of these returns 0 if there is no memory. */
static int add_bytes(struct Strings *list, const char *bytes, size_t size) {
  if (size == 0) return 1;
  char *longer = realloc(list->bytes, list->size + size);
  if (!longer) return 0;
  memcpy(longer + list->size, bytes, size);
  list->bytes = longer;
  list->size += size;
  for (size_t at = 0; at < size; ++at) list->count += !bytes[at];
  return 1;
}

static int add(struct Strings *list, const char *text) { return add_bytes(list, text, strlen(text) + 1); }

static int add_number(struct Strings *list, size_t number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%zu", number);
  return add(list, digits);
}

/* One that the list lacks is empty. */
static const char *string_at(const struct Strings *list, size_t index) {
  if (index >= list->count) return "";
  const char *text = list->bytes;
  while (index--) text += strlen(text) + 1;
  return text;
}

static void clear(struct Strings *list) {
  free(list->bytes);
  *list = (struct Strings){0};
}

static int is_list(int count, const char *const *strings) {
  for (int index = 0; index < count; ++index)
    if (!strings || !strings[index]) return 0;
  return count >= 0;
}

/* Running the compiler */

/* The caller frees it. */
static char *compiler_path(void) {
#ifdef COMPILER
  return strdup(COMPILER);
#else
  Dl_info library;
  char *path = NULL, *own = dladdr(architectures, &library) ? realpath(library.dli_fname, NULL) : NULL;
  if (own && asprintf(&path, "%.*s/../bin/nvcc", (int)(strrchr(own, '/') - own), own) < 0) path = NULL;
  free(own);
  return path;
#endif
}

/* The library's path may be relative to a folder that the program then leaves. */
static char *compiler;
__attribute__((constructor(101))) static void find_compiler(void) { compiler = compiler_path(); }

/* Gives it these as its three standard streams, and waits for it. Returns an error number. */
static int run_compiler(const int streams[3]) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t child_signal;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; stream < 3; ++stream) posix_spawn_file_actions_adddup2(&actions, streams[stream], stream);
  /* The program may ignore SIGCHLD, and the compiler must wait for the preprocessor. */
  posix_spawnattr_init(&attributes);
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &child_signal);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child;
  char *words[] = {"culantro", "--serve-nvrtc", NULL};
  const char *programs[] = {compiler ? compiler : "", "culantro", "nvcc"};
  int error = ENOENT;
  for (int index = 0; index < 3 && error; ++index)
    error = posix_spawnp(&child, programs[index], &actions, &attributes, words, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  return error;
}

static int write_file(int file, const struct Strings *list) {
  for (ssize_t done = 0, more; (size_t)done < list->size; done += more)
    if ((more = pwrite(file, list->bytes + done, list->size - done, done)) < 0) return errno;
  return 0;
}

static int read_file(int file, struct Strings *list) {
  char bytes[1 << 14];
  for (ssize_t more; (more = pread(file, bytes, sizeof bytes, list->size)) != 0;)
    if (more < 0 || !add_bytes(list, bytes, more)) return errno;
  return 0;
}

/* Files in memory cannot fill up or break, as pipes can. Returns an error number. */
static int exchange(const struct Strings *request, struct Strings *reply, struct Strings *complaint) {
  int streams[3], error = 0;
  for (int index = 0; index < 3; ++index)
    if ((streams[index] = memfd_create("nvrtc", MFD_CLOEXEC)) < 0) error = errno;
  if (!error) error = write_file(streams[0], request);
  if (!error) error = run_compiler(streams);
  if (!error) error = read_file(streams[1], reply);
  if (!error) error = read_file(streams[2], complaint);
  for (int index = 0; index < 3; ++index)
    if (streams[index] >= 0) close(streams[index]);
  return error;
}

static nvrtcResult status_of(nvrtcProgram program) { return atoi(string_at(&program->reply, STATUS)); }

static int is_compiled(nvrtcProgram program) {
  return program->reply.count == LOWERED_NAMES + program->expressions.count && status_of(program) == NVRTC_SUCCESS;
}

/* Replaces the reply with a failure, whose log has two parts. */
static nvrtcResult fail(nvrtcProgram program, nvrtcResult status, const char *first, const char *second) {
  struct Strings *reply = &program->reply;
  clear(reply);
  if (!add_number(reply, status) || !add_bytes(reply, first, strlen(first)) || !add(reply, second)) clear(reply);
  return status;
}

static nvrtcResult compile(nvrtcProgram program, const struct Strings *request) {
  struct Strings complaint = {0};
  int error = exchange(request, &program->reply, &complaint);
  int is_refused = program->reply.count == TEXT && status_of(program) != NVRTC_SUCCESS;
  nvrtcResult status = status_of(program);
  if (error) {
    status = fail(program, NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
                  "error: NVRTC needs `culantro` or its `nvcc` on PATH: ", strerror(error));
  } else if (!is_refused && !is_compiled(program)) {
    status = fail(program, NVRTC_ERROR_INTERNAL_ERROR, "error: the compiler gave no answer\n",
                  add(&complaint, "") ? complaint.bytes : "");
  }
  clear(&complaint);
  return status;
}

/* The interface */

const char *nvrtcGetErrorString(nvrtcResult result) {
#define NAME(name, value) \
  case name: return #name;
  switch (result) { __CULANTRO_NVRTC_RESULTS(NAME) }
  return "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor) {
  if (!major || !minor) return NVRTC_ERROR_INVALID_INPUT;
  *major = 13, *minor = 0;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count) {
  if (!count) return NVRTC_ERROR_INVALID_INPUT;
  *count = sizeof architectures / sizeof *architectures;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *list) {
  if (!list) return NVRTC_ERROR_INVALID_INPUT;
  memcpy(list, architectures, sizeof architectures);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int count,
                               const char *const *headers, const char *const *names) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!source || !is_list(count, headers) || !is_list(count, names)) return NVRTC_ERROR_INVALID_INPUT;
  if (!(*program = calloc(1, sizeof **program))) return NVRTC_ERROR_OUT_OF_MEMORY;
  struct Strings *list = &(*program)->sources;
  int fits = add(list, name && *name ? name : "default_program") && add(list, source) && add_number(list, count);
  for (int index = 0; index < count; ++index) fits = fits && add(list, names[index]) && add(list, headers[index]);
  if (fits) return NVRTC_SUCCESS;
  nvrtcDestroyProgram(program);
  return NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program) {
  if (!program || !*program) return NVRTC_ERROR_INVALID_PROGRAM;
  clear(&(*program)->sources), clear(&(*program)->expressions), clear(&(*program)->reply);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression) return NVRTC_ERROR_INVALID_INPUT;
  if (is_compiled(program)) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  return add(&program->expressions, expression) ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

nvrtcResult nvrtcSetFlowCallback(nvrtcProgram program, int (*callback)(void *, void *), void *payload) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!callback) return NVRTC_ERROR_INVALID_INPUT;
  program->cancels = callback, program->payload = payload;
  return NVRTC_SUCCESS;
}

static int is_cancelled(nvrtcProgram program) { return program->cancels && program->cancels(program->payload, NULL) == 1; }

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!is_list(count, options)) return NVRTC_ERROR_INVALID_OPTION;
  if (is_cancelled(program)) return fail(program, NVRTC_ERROR_CANCELLED, "", "");
  struct Strings request = {0}, *expressions = &program->expressions;
  int fits = add_bytes(&request, program->sources.bytes, program->sources.size) &&
             add_number(&request, expressions->count) && add_bytes(&request, expressions->bytes, expressions->size);
  for (int index = 0; index < count; ++index) fits = fits && add(&request, options[index]);
  clear(&program->reply);
  nvrtcResult status = fits ? compile(program, &request) : NVRTC_ERROR_OUT_OF_MEMORY;
  clear(&request);
  return is_cancelled(program) ? fail(program, NVRTC_ERROR_CANCELLED, "", "") : status;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!expression || !name) return NVRTC_ERROR_INVALID_INPUT;
  if (!is_compiled(program)) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  for (size_t index = 0; index < program->expressions.count; ++index) {
    if (strcmp(string_at(&program->expressions, index), expression) != 0) continue;
    *name = string_at(&program->reply, LOWERED_NAMES + index);
    return NVRTC_SUCCESS;
  }
  return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

/* The two functions that give the size and the bytes of a product. A null one has no bytes. */
#define PRODUCT(Name, string)                                                \
  nvrtcResult nvrtcGet##Name##Size(nvrtcProgram program, size_t *size) {     \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                        \
    if (!size) return NVRTC_ERROR_INVALID_INPUT;                             \
    const char *text = string;                                               \
    *size = text ? strlen(text) + 1 : 0;                                     \
    return NVRTC_SUCCESS;                                                    \
  }                                                                          \
  nvrtcResult nvrtcGet##Name(nvrtcProgram program, char *bytes) {            \
    if (!program) return NVRTC_ERROR_INVALID_PROGRAM;                        \
    if (!bytes) return NVRTC_ERROR_INVALID_INPUT;                            \
    const char *text = string;                                               \
    if (text) strcpy(bytes, text);                                           \
    return NVRTC_SUCCESS;                                                    \
  }
PRODUCT(ProgramLog, string_at(&program->reply, LOG))
PRODUCT(PTX, string_at(&program->reply, TEXT))
PRODUCT(CUBIN, *string_at(&program->reply, HAS_CUBIN) == '1' ? string_at(&program->reply, TEXT) : NULL)
PRODUCT(LTOIR, NULL)
PRODUCT(OptiXIR, NULL)

nvrtcResult nvrtcGetPCHHeapSize(size_t *size) {
  if (!size) return NVRTC_ERROR_INVALID_INPUT;
  *size = pch_heap_size;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcSetPCHHeapSize(size_t size) {
  pch_heap_size = size;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPCHCreateStatus(nvrtcProgram program) {
  return program ? NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED : NVRTC_ERROR_INVALID_PROGRAM;
}

nvrtcResult nvrtcGetPCHHeapSizeRequired(nvrtcProgram program, size_t *size) {
  if (!program) return NVRTC_ERROR_INVALID_PROGRAM;
  if (!size) return NVRTC_ERROR_INVALID_INPUT;
  *size = 0;
  return NVRTC_SUCCESS;
}
