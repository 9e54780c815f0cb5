// What the passes in `lower/quirks` add. To any driver but the faulty one, each is nothing.

//: hidden_zero
// Added to the counter of a loop that threads leave at different times. If PoCL sees a counter
// start at zero, it keeps one copy for the whole group across a barrier.
#ifdef POCL_DEVICE_ADDRESS_BITS
int hidden_zero(void) { return get_local_id(0) >> 20; }
#else
int hidden_zero(void) { return 0; }
#endif

//: closing_barrier
// Ends code that holds a barrier and may be skipped. Without it, PoCL may take the last branch
// there as the first work-item does, in all of them.
/// LLVM moves what ends both arms of a branch to where they meet, but not a `nomerge` call. Assembly
/// would stop it too, but PoCL 4 to 6 crash on that.
#if defined(POCL_DEVICE_ADDRESS_BITS) && CULANTRO_GROUP != 1
__attribute__((noinline, nomerge)) void culantro_stay(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
void closing_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
    culantro_stay();
    barrier(CLK_LOCAL_MEM_FENCE);
}
#else
void closing_barrier(void) {}
#endif

//: opening_fence volatile
// Starts code that holds a barrier and may be skipped. Without it, PoCL may take the first branch
// there the same way in all work-items.
#if defined(POCL_DEVICE_ADDRESS_BITS) && CULANTRO_GROUP != 1
__attribute__((noinline, nomerge)) void opening_fence(void) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
#else
void opening_fence(void) {}
#endif

//: unknown_zero
// Added to a number that may wrap round. If PoCL sees it start at zero, it misses the wrap.
/// Each bit must be unknown by itself: LLVM sees through a choice between two constants.
#ifdef POCL_DEVICE_ADDRESS_BITS
int unknown_zero(void) { return -(get_group_id(0) >= get_num_groups(0)) & ~get_group_id(0); }
#else
int unknown_zero(void) { return 0; }
#endif

//: opaque_float
// Adds zero. Without that, NVIDIA's assembler may take a converted truth value for the integer.
float opaque_float(float x) {
#ifdef __NV_CL_C_VERSION
    __asm__("add.rn.f32 %0, %0, 0f00000000;" : "+f"(x));
#endif
    return x;
}

//: opaque_int
// Without this, NVIDIA's compiler may multiply two bytes of a word as if they were its halves.
int opaque_int(int x) {
#ifdef __NV_CL_C_VERSION
    __asm__("" : "+r"(x));
#endif
    return x;
}

//: unclassified_{T} T=float:uint,double:ulong
// Changes no bit. Intel's CPU runtime draws false conclusions from what it knows of such a number.
{T} unclassified_{T}({T} x) {
#ifdef CULANTRO_HIDES_FLOATS
    x = as_{T}(as_{T1}(x) ^ ({T1})get_global_offset(2));
#endif
    return x;
}

//: load_volatile_{T}_$0 T=int:int,uint:int,long:long,ulong:long global reads volatile varies
// Intel's GPUs may serve a volatile load from a cache that other blocks' stores do not reach.
{T} load_volatile_{T}_$0(const volatile $0 {T} *address) {
#if defined(cl_intel_subgroups) && defined(__SPIR__) && __OPENCL_VERSION__ >= 200
    __attribute__((overloadable)) {T1} __spirv_AtomicLoad($0 {T1} *, int, int);
    const int whole_device = 1, relaxed = 0;
    return __spirv_AtomicLoad(($0 {T1} *)address, whole_device, relaxed);
#else
    return *address;
#endif
}

//: load_volatile_{T}_$0 T=char,uchar,short,ushort global reads volatile varies
{T} load_volatile_{T}_$0(const volatile $0 {T} *address) {
#if defined(cl_intel_subgroups) && defined(__SPIR__) && __OPENCL_VERSION__ >= 200
    uint skipped = (size_t)address % 4;
    return load_volatile_uint_$0(($0 uint *)(($0 char *)address - skipped)) >> 8 * skipped;
#else
    return *address;
#endif
}
