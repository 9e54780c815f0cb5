// Where a thread is in its launch, and what orders its work.
//
// CUDA's indices are 32-bit and wrap as such. get_global_id is left alone: NVIDIA's goes wrong in
// launches of more than 2^32 threads.

//: threadIdx_{A} A=x:0,y:1,z:2
uint threadIdx_{A}(void) { return get_local_id({A1}); }

//: blockIdx_{A} A=x:0,y:1,z:2
uint blockIdx_{A}(void) { return get_group_id({A1}); }

//: blockDim_{A} A=x:0,y:1,z:2
uint blockDim_{A}(void) { return get_local_size({A1}); }

//: blockDim_{A} A=x:0:X,y:1:Y,z:2:Z hooked
#ifdef CULANTRO_BLOCK_{A2}
uint blockDim_{A}(void) { return CULANTRO_BLOCK_{A2}; }
#else
uint blockDim_{A}(void) { return get_local_size({A1}); }
#endif

//: gridDim_{A} A=x:0,y:1,z:2
uint gridDim_{A}(void) { return get_num_groups({A1}); }

//: gridDim_{A} A=x:0:X,y:1:Y,z:2:Z hooked
#ifdef CULANTRO_GRID_{A2}
uint gridDim_{A}(void) { return CULANTRO_GRID_{A2}; }
#else
uint gridDim_{A}(void) { return get_num_groups({A1}); }
#endif

//: threadfence{S} S=_block:cta,:gl,_system:sys nvidia
void threadfence{S}(void) { asm volatile("membar.{S1};" ::: "memory"); }

//: threadfence_block
void threadfence_block(void) { mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

//: threadfence{S} S=:agent:gl:2,_system::sys:3
// OpenCL 1.2's fence reaches only the work-group.
/// The last is OpenCL 2.0's fence, by its symbol. Its numbers are `seq_cst` and a scope.
void threadfence{S}(void) {
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#if defined(__x86_64__) || defined(__aarch64__)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#elif defined(__AMDGCN__)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "{S1}");
#elif defined(__NV_CL_C_VERSION)
    __asm__ volatile("membar.{S2};" ::: "memory");
#elif __OPENCL_VERSION__ >= 200
    void wide_fence(uint, int, int) __asm__("_Z22atomic_work_item_fencej12memory_order12memory_scope");
    wide_fence(CLK_GLOBAL_MEM_FENCE, 5, {S3});
#endif
}

//: read_clock_$0 nvidia atomic volatile
long read_clock_$0($0 ulong *unused) {
    long cycles;
    asm volatile("mov.u64 %0, %%clock64;" : "=l"(cycles) :: "memory");
    return cycles;
}

//: read_clock_$0 atomic volatile
// OpenCL has no clock. This one advances whenever it is read, so that a wait for it ends.
/// Some devices have no wider atomics. The second word counts the flips of the first one's top bit.
long read_clock_$0($0 ulong *ticks) {
    $0 uint *words = ($0 uint *)ticks;
    uint flips = atomic_or(words + 1, 0), low = atomic_inc(words);
    flips += (flips ^ low >> 31) & 1;
    atomic_max(words + 1, flips);
    return upsample(flips / 2, low) * 256;
}

//: nanosleep nvidia
void nanosleep(uint nanoseconds) { asm volatile("nanosleep.u32 %0;" :: "r"(nanoseconds)); }

//: nanosleep
// CUDA allows a sleep to take no time.
void nanosleep(uint nanoseconds) {}

//: is_in_global_memory_$0 global
uint is_in_global_memory_$0(const $0 void *pointer) { return 1; }

//: is_in_shared_memory_$0 local
uint is_in_shared_memory_$0(const $0 void *pointer) { return 1; }

//: is_in_thread_memory_$0 private
uint is_in_thread_memory_$0(const $0 void *pointer) { return 1; }

//: is_in_{S}_memory_$0 S=global,shared,thread
uint is_in_{S}_memory_$0(const $0 void *pointer) { return 0; }

//: shared_address_$0
/// Libraries ask this of any pointer, in code that runs only if `__isShared`.
ulong shared_address_$0(const $0 void *pointer) { return (size_t)pointer; }
