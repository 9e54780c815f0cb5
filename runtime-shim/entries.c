/* The entry points of libcudart and libcuda, which make every copy of them in a process act as one.

   CMake links the static library into each shared library, and hidden visibility or RTLD_LOCAL can
   keep the dynamic linker from merging the copies. So each function of the API is a jump through a
   table. Each copy marks its table with an ELF note, which no visibility hides, and as it is loaded
   it fills every table with the functions of the first copy.

   The build defines EACH_ENTRY, which applies a macro to each function's index and name, and
   INTERFACE, a number that stands for that list. It renames the functions to own_<name>. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWNER "Culantro"
/* Copies join if this agrees. Raise it when struct Copy changes, when a function's parameters do, or
   when objects must call a new function of registration.h. Other new functions leave it as it is. */
#define INTERFACE 1
#define TEXT_OF(value) #value
#define TEXT(value) TEXT_OF(value)

/* A caller within culantro_vendor gets the other table. See "NVIDIA's OpenCL" below. */
#if defined __x86_64__
#define JUMP_THROUGH(table, index) "jmp *" #table " + 8 * " #index "(%rip)\n"
#define BRANCH_IF_VENDOR                        \
  "mov (%rsp), %r11\n"                          \
  "sub culantro_vendor(%rip), %r11\n"           \
  "cmp culantro_vendor + 8(%rip), %r11\n"       \
  "jb 1f\n"
#elif defined __aarch64__
#define JUMP_THROUGH(table, index)                         \
  "adrp x16, " #table " + 8 * " #index "\n"                \
  "ldr x16, [x16, :lo12:" #table " + 8 * " #index "]\n"    \
  "br x16\n"
#define BRANCH_IF_VENDOR                        \
  "adrp x16, culantro_vendor\n"                 \
  "add x16, x16, :lo12:culantro_vendor\n"       \
  "ldp x16, x17, [x16]\n"                       \
  "sub x16, x30, x16\n"                         \
  "cmp x16, x17\n"                              \
  "b.lo 1f\n"
#else
#error "libcudart's entry points are written for x86-64 and AArch64"
#endif
#define JUMP(index) \
  BRANCH_IF_VENDOR JUMP_THROUGH(culantro_table, index) "1: " JUMP_THROUGH(culantro_vendor_table, index)

/* These and culantro_copy are weak. A Rust program may link this beside the crate, whose own then
   take their places. See src/api/joining.rs. */
#define DEFINE(index, name)                                                              \
  void own_##name(void);                                                                 \
  __asm__(".pushsection .text\n.balign 4\n.weak " #name "\n.type " #name ", %function\n"  \
          #name ":\n" JUMP(index) ".size " #name ", . - " #name "\n.popsection");
EACH_ENTRY(DEFINE)

typedef void (*Function)(void);

#define ADDRESS(index, name) own_##name,
__attribute__((used, visibility("hidden"))) Function culantro_table[] = {EACH_ENTRY(ADDRESS)};

/* This copy's own function would not know the first copy's memory or streams, so it must fail. */
static int lacking(const char *name) {
  fprintf(stderr, "culantro: the runtime that was loaded first has no %s; rebuild with one toolkit\n",
          name);
  return 36; /* cudaErrorCallRequiresNewerDriver */
}
#define DEFINE_REFUSAL(index, name) \
  static int refuse_##name(void) { return lacking(#name); }
EACH_ENTRY(DEFINE_REFUSAL)

struct Entry {
  const char *name;
  Function refusal;
};
#define DESCRIBE(index, name) {#name, (Function)refuse_##name},
static const struct Entry entries[] = {EACH_ENTRY(DESCRIBE)};

struct Copy {
  Function *table;
  const struct Entry *entries;
  size_t count;
  int has_joined;
};
__attribute__((used, weak, visibility("hidden"))) struct Copy culantro_copy = {
    culantro_table, entries, sizeof entries / sizeof *entries, 0};

struct Note {
  ElfW(Nhdr) header;
  char owner[(sizeof OWNER + 3) / 4 * 4];
  /* How far the copy lies from this field. */
  int32_t distance;
};

__asm__(".pushsection .note.culantro, \"a\", %note\n.balign 4\n"
        ".long 2f - 1f, 4, " TEXT(INTERFACE) "\n"
        "1: .asciz \"" OWNER "\"\n2: .balign 4\n"
        ".long culantro_copy - .\n.popsection");

static size_t round_up(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static const struct Note *note_in(const char *next, size_t size, size_t alignment) {
  for (const char *end = next + size; next + sizeof(struct Note) <= end;) {
    const struct Note *note = (const struct Note *)next;
    if (note->header.n_namesz == sizeof OWNER && memcmp(note->owner, OWNER, sizeof OWNER) == 0)
      return note;
    next += round_up(sizeof note->header + note->header.n_namesz, alignment);
    next += round_up(note->header.n_descsz, alignment);
  }
  return NULL;
}

static const struct Note *note_of(const struct dl_phdr_info *file) {
  const struct Note *note = NULL;
  for (const ElfW(Phdr) *it = file->dlpi_phdr; !note && it < file->dlpi_phdr + file->dlpi_phnum; ++it)
    if (it->p_type == PT_NOTE)
      note = note_in((const char *)(file->dlpi_addr + it->p_vaddr), it->p_memsz, it->p_align == 8 ? 8 : 4);
  return note;
}

static void fill_table(struct Copy *copy, const struct Copy *first) {
  for (size_t own = 0, other = 0; own < copy->count; ++own) {
    const struct Entry *entry = &copy->entries[own];
    while (other < first->count && strcmp(first->entries[other].name, entry->name) < 0) ++other;
    int is_there = other < first->count && strcmp(first->entries[other].name, entry->name) == 0;
    copy->table[own] = is_there ? first->table[other] : entry->refusal;
  }
}

/* It visits the files in the order of loading. A library's constructors may call into a copy whose
   own constructor has yet to run, so this fills that copy's table too. */
static int join(struct dl_phdr_info *file, size_t size, void *data) {
  (void)size;
  struct Copy **first = data;
  const struct Note *note = note_of(file);
  if (!note) return 0;
  if (note->header.n_type != INTERFACE) {
    fprintf(stderr, "culantro: %s holds another version of the runtime, which shares no memory or "
                    "streams with this one; rebuild with one toolkit\n",
            *file->dlpi_name ? file->dlpi_name : "the program");
    return 0;
  }
  struct Copy *copy = (struct Copy *)((uintptr_t)&note->distance + note->distance);
  if (!*first) *first = copy;
  if (copy != *first && !copy->has_joined) fill_table(copy, *first);
  copy->has_joined = 1;
  return 0;
}

/* NVIDIA's OpenCL loads libcuda.so.1, and where that name is ours it gets this library. It needs the
   real one, which lies beside it. So the functions that a client calls first look at who is calling,
   and from then on every entry point sends that file's calls to the real driver. */

enum { ENTRY_COUNT = sizeof entries / sizeof *entries };

/* The addresses of that file's code. */
__attribute__((used, visibility("hidden"))) struct {
  uintptr_t start, size;
} culantro_vendor;
__attribute__((used, visibility("hidden"))) Function culantro_vendor_table[ENTRY_COUNT];

/* How the names of OpenCL drivers that stand on CUDA's begin. */
static const char *const vendors[] = {"libnvidia-opencl", "libpocl-devices-cuda"};

struct Caller {
  uintptr_t address, start, size;
  const char *path;
};

static int find_caller(struct dl_phdr_info *file, size_t size, void *data) {
  (void)size;
  struct Caller *caller = data;
  for (const ElfW(Phdr) *it = file->dlpi_phdr; it < file->dlpi_phdr + file->dlpi_phnum; ++it) {
    uintptr_t start = file->dlpi_addr + it->p_vaddr;
    if (it->p_type != PT_LOAD || caller->address - start >= it->p_memsz) continue;
    *caller = (struct Caller){caller->address, start, it->p_memsz, file->dlpi_name};
    return 1;
  }
  return 0;
}

static int no_device(void) { return 100; /* CUDA_ERROR_NO_DEVICE */ }

static void serve_vendor(const struct Caller *caller, const char *file_name) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*slibcuda.so.1", (int)(file_name - caller->path), caller->path);
  void *real = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  /* Ours may have been put there too, and has a function that NVIDIA's lacks. */
  if (real && dlsym(real, "cuGetProcAddress_v2_ptsz")) real = NULL;
  for (size_t index = 0; index < ENTRY_COUNT; ++index) {
    Function function = real ? (Function)dlsym(real, entries[index].name) : NULL;
    culantro_vendor_table[index] = function ? function : (Function)no_device;
  }
  dlerror();
  culantro_vendor.start = caller->start;
  __atomic_store_n(&culantro_vendor.size, caller->size, __ATOMIC_RELEASE);
}

static int is_vendor(void *address) {
  struct Caller caller = {(uintptr_t)address, 0, 0, ""};
  dl_iterate_phdr(find_caller, &caller);
  const char *slash = strrchr(caller.path, '/'), *name = slash ? slash + 1 : caller.path;
  for (size_t index = 0; index < sizeof vendors / sizeof *vendors; ++index)
    if (strncmp(name, vendors[index], strlen(vendors[index])) == 0) {
      serve_vendor(&caller, name);
      return 1;
    }
  return 0;
}

/* None of these takes more than five words. */
#define EACH_FIRST_CALL(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetExportTable) X(cuGetProcAddress) X(cuGetProcAddress_v2)
typedef int (*FirstCall)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

/* Where a check stands in the table, and the function that it displaced. */
struct Check {
  size_t index;
  Function next;
};

#define DEFINE_CHECK(name)                                                                     \
  static struct Check check_##name;                                                            \
  static int checked_##name(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e) { \
    const struct Check *it = &check_##name;                                                    \
    int is_foreign = is_vendor(__builtin_return_address(0));                                   \
    Function next = is_foreign ? culantro_vendor_table[it->index] : it->next;                  \
    return ((FirstCall)next)(a, b, c, d, e);                                                   \
  }
EACH_FIRST_CALL(DEFINE_CHECK)

static void install_check(const char *name, struct Check *check, FirstCall checked) {
  for (size_t index = 0; index < ENTRY_COUNT; ++index) {
    if (strcmp(entries[index].name, name) != 0) continue;
    *check = (struct Check){index, culantro_table[index]};
    culantro_table[index] = (Function)checked;
  }
}
#define INSTALL_CHECK(name) install_check(#name, &check_##name, checked_##name);

/* Any thread may exit, and no handler can be sure to run before a driver's own. See exit.rs. */
void __culantroFinishWork(void);
__attribute__((weak, noreturn)) void exit(int status) {
  __culantroFinishWork();
  ((void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
  __builtin_unreachable();
}

/* Drivers' compilers call srand, rand and strtok, at times that a program cannot foresee. That would
   change the program's own random numbers and tokens, so those files get a state of their own. */
static const char *const compilers[] = {"libLLVM", "libclang", "libnvidia-", "libpocl", "libintelocl",
                                        "libigc", "libamd_comgr"};
static _Thread_local unsigned compiler_seed = 1;
static _Thread_local char *compiler_rest;

static int is_in_compiler(const void *address) {
  static _Thread_local struct Caller last;
  static _Thread_local int verdict;
  if ((uintptr_t)address - last.start < last.size) return verdict;
  last = (struct Caller){.address = (uintptr_t)address, .path = ""};
  dl_iterate_phdr(find_caller, &last);
  verdict = 0;
  for (size_t index = 0; index < sizeof compilers / sizeof *compilers; ++index)
    verdict |= strncmp(basename(last.path), compilers[index], strlen(compilers[index])) == 0;
  return verdict;
}

#define FROM_COMPILER() is_in_compiler(__builtin_return_address(0))
/* The function that this file's stands in front of. */
#define NEXT(name)                                          \
  ({                                                        \
    static __typeof__(name) *_Atomic next;                  \
    next ? next : (next = dlsym(RTLD_NEXT, #name));         \
  })

__attribute__((weak)) int rand(void) { return FROM_COMPILER() ? rand_r(&compiler_seed) : NEXT(rand)(); }

__attribute__((weak)) void srand(unsigned seed) {
  if (FROM_COMPILER()) compiler_seed = seed;
  else NEXT(srand)(seed);
}

__attribute__((weak)) char *strtok(char *text, const char *delimiters) {
  return FROM_COMPILER() ? strtok_r(text, delimiters, &compiler_rest) : NEXT(strtok)(text, delimiters);
}

/* Objects register their device code at priority 101. */
__attribute__((constructor(100))) static void start(void) {
  struct Copy *first = NULL;
  dl_iterate_phdr(join, &first);
  EACH_FIRST_CALL(INSTALL_CHECK)
  /* Other copies will call into this one, so dlclose must leave it mapped. */
  Dl_info file;
  if (first == &culantro_copy && dladdr(culantro_table, &file) &&
      !dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror(); /* It is the program itself, which must not find this error. */
}
