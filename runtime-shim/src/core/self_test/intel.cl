// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

uint threadIdx_x(void) { return get_local_id(0); }

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

uint threadIdx_y(void) { return get_local_id(1); }

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

uint threadIdx_z(void) { return get_local_id(2); }

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint blockIdx_x(void) { return get_group_id(0); }
uint read_lane(uint value, uint lane) { return intel_sub_group_shuffle(value, lane); }

uint shuffle_source(uint own, int lane, int width) {
    return (own & -width) | (lane & (width - 1));
}

uint lane_in_sub_group(void) {
    __attribute__((overloadable)) uint get_sub_group_local_id(void);
    return get_sub_group_local_id();
}

uint sub_group_warp_shuffle_uint(uint mask, uint value, int lane, int width) {
    return as_uint(read_lane(as_uint(value), shuffle_source(lane_in_sub_group() % 32, lane, width)));
}

// A lane may read from an earlier group of `width` lanes, but not from a later one.
uint shuffle_xor_source(uint own, int bits, int width) {
    uint other = own ^ (bits & 31);
    return other <= (own | (width - 1)) ? other : own;
}

uint sub_group_warp_shuffle_xor_uint(uint mask, uint value, int lane, int width) {
    return as_uint(read_lane(as_uint(value), shuffle_xor_source(lane_in_sub_group() % 32, lane, width)));
}

uint shuffle_up_source(uint own, uint delta, int width) {
    return (own & (width - 1)) >= (delta & 31) ? own - (delta & 31) : own;
}

uint sub_group_warp_shuffle_up_uint(uint mask, uint value, uint lane, int width) {
    return as_uint(read_lane(as_uint(value), shuffle_up_source(lane_in_sub_group() % 32, lane, width)));
}

uint shuffle_down_source(uint own, uint delta, int width) {
    return (own & (width - 1)) + (delta & 31) < width ? own + (delta & 31) : own;
}

uint sub_group_warp_shuffle_down_uint(uint mask, uint value, uint lane, int width) {
    return as_uint(read_lane(as_uint(value), shuffle_down_source(lane_in_sub_group() % 32, lane, width)));
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: came_from(unsigned int, unsigned int)
// A lane that the block lacks may give anything.
static bool came_from(uint seen, uint source) {
    return source >= threads() || seen == source;
}

// checks.cu: place()
static uint place(void) {
    return blockIdx_x() * threads() + rank();
}

// checks.cu: check_lanes(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
__attribute__((intel_reqd_sub_group_size(32)))
kernel void check_lanes(global uint *marks, ulong marks_offset) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    uint own = rank();
    uint lane = own % 32;
    bool right = true;
    for (uint step_ = 1; step_ < 32; step_ += 5) {
        int value = came_from(sub_group_warp_shuffle_uint(4294967295u, own, lane + step_, 32), own - lane + (lane + step_) % 32);
        right = (right & value) != 0;
        int value_2 = came_from(sub_group_warp_shuffle_xor_uint(4294967295u, own, step_, 32), own ^ step_);
        right = (right & value_2) != 0;
        int value_3 = came_from(sub_group_warp_shuffle_up_uint(4294967295u, own, step_, 32), lane >= step_ ? own - step_ : own);
        right = (right & value_3) != 0;
        int value_4 = came_from(sub_group_warp_shuffle_down_uint(4294967295u, own, step_, 16), lane % 16 + step_ < 16 ? own + step_ : own);
        right = (right & value_4) != 0;
    }
    marks[place()] = right;
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

uint threadIdx_x(void) { return get_local_id(0); }

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

uint threadIdx_y(void) { return get_local_id(1); }

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

uint threadIdx_z(void) { return get_local_id(2); }

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint blockIdx_x(void) { return get_group_id(0); }
uint read_lane(uint value, uint lane) { return intel_sub_group_shuffle(value, lane); }

// A lane may read from an earlier group of `width` lanes, but not from a later one.
uint shuffle_xor_source(uint own, int bits, int width) {
    uint other = own ^ (bits & 31);
    return other <= (own | (width - 1)) ? other : own;
}

uint lane_in_sub_group(void) {
    __attribute__((overloadable)) uint get_sub_group_local_id(void);
    return get_sub_group_local_id();
}

uint sub_group_warp_shuffle_xor_uint(uint mask, uint value, int lane, int width) {
    return as_uint(read_lane(as_uint(value), shuffle_xor_source(lane_in_sub_group() % 32, lane, width)));
}

void sub_group_warp_lockstep(void) {
    __attribute__((overloadable)) void sub_group_barrier(uint);
    sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

void sub_group_warp_barrier(uint mask) { sub_group_warp_lockstep(); }

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: place()
static uint place(void) {
    return blockIdx_x() * threads() + rank();
}

// checks.cu: came_from(unsigned int, unsigned int)
// A lane that the block lacks may give anything.
static bool came_from(uint seen, uint source) {
    return source >= threads() || seen == source;
}

// checks.cu: check_divergence(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
__attribute__((intel_reqd_sub_group_size(32)))
kernel void check_divergence(global uint *marks, ulong marks_offset) {
    local uint cells[1024] __attribute__((aligned(16)));
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    uint own = rank();
    uint warp = own / 32;
    global uint *mark = &marks[place()];
    uint rounds = 0;
    while (rounds + *mark < own % 5) {
        atomic_xchg(&cells[own], ++rounds);
    }
    uint other = sub_group_warp_shuffle_xor_uint(4294967295u, rounds, 1, 32);
    bool right = (own ^ 1) >= threads() || other == (own ^ 1) % 5;
    for (uint round_ = 0; round_ < warp % 3; ++round_) {
        int value = came_from(sub_group_warp_shuffle_xor_uint(4294967295u, own + round_, 2, 32) - round_, own ^ 2);
        right = (right & value) != 0;
    }
    if (own % 32 >= 24) {
        *mark = right;
        return;
    }
    cells[own] = own;
    sub_group_warp_barrier(0xffffff);
    int value = came_from(cells[own ^ 4], own ^ 4);
    right = (right & value) != 0;
    int value_2 = came_from(sub_group_warp_shuffle_xor_uint(0xffffff, own, 3, 32), own ^ 3);
    right = (right & value_2) != 0;
    *mark = right;
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

uint threadIdx_x(void) { return get_local_id(0); }

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

uint threadIdx_y(void) { return get_local_id(1); }

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

uint threadIdx_z(void) { return get_local_id(2); }

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint blockIdx_x(void) { return get_group_id(0); }

// OpenCL wraps the count of a shift, where CUDA shifts every bit out.
uint shift_right_uint(uint value, uint count) { return count < 32 ? value >> count : 0; }

uint first_lane_of_warp(void) { return 0; }

// Of the lanes that are here.
uint lanes_where(int vote) {
    __attribute__((overloadable)) uint4 sub_group_ballot(int);
    uint4 votes = sub_group_ballot(vote);
    uint warp = first_lane_of_warp() / 32;
    return warp == 0 ? votes.x : warp == 1 ? votes.y : warp == 2 ? votes.z : votes.w;
}

uint sub_group_warp_ballot(uint mask, int vote) { return lanes_where(vote) & mask; }

// OpenCL wraps the count of a shift, where CUDA shifts every bit out.
uint shift_left_uint(uint value, uint count) { return count < 32 ? (uint)value << count : 0; }

uint read_lane(uint value, uint lane) { return intel_sub_group_shuffle(value, lane); }

uint sub_group_warp_match(uint mask, uint value) {
    uint equal = 0;
    for (uint left = lanes_where(1) & mask; left != 0; left &= left - 1) {
        uint lane = 31 - clz(left & -left);
        equal |= (uint)(read_lane(value, lane) == value) << lane;
    }
    return equal;
}

uint redux_add(uint a, uint b) { return a + b; }

uint lane_in_sub_group(void) {
    __attribute__((overloadable)) uint get_sub_group_local_id(void);
    return get_sub_group_local_id();
}

uint sub_group_warp_redux_add(uint mask, uint value) {
    uint members = lanes_where(1) & mask, result = 0;
    if (members == 0xffffffffu) {
        for (uint bit = 1; bit < 32; bit *= 2) {
            value = redux_add(value, read_lane(value, lane_in_sub_group() % 32 ^ bit));
        }
        return value;
    }
    for (uint left = members; left != 0; left &= left - 1) {
        result = redux_add(result, read_lane(value, 31 - clz(left & -left)));
    }
    return result;
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: place()
static uint place(void) {
    return blockIdx_x() * threads() + rank();
}

// checks.cu: check_votes(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
__attribute__((intel_reqd_sub_group_size(32)))
kernel void check_votes(global uint *marks, ulong marks_offset) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    uint own = rank();
    uint lane = own % 32;
    uint count = min(32u, threads() - (own - lane));
    uint present = shift_right_uint(4294967295u, 32 - count);
    uint odd_warp = own / 32 % 2;
    bool right = sub_group_warp_ballot(4294967295u, lane % 2 == odd_warp) == (shift_left_uint(0x55555555, odd_warp) & present);
    int value = sub_group_warp_match(4294967295u, lane % 4) == ((0x11111111u << (lane % 4)) & present);
    right = (right & value) != 0;
    int value_2 = sub_group_warp_redux_add(4294967295u, lane) == count * (count - 1) / 2;
    right = (right & value_2) != 0;
    if (lane % 8 >= 4) {
        marks[place()] = right;
        return;
    }
    marks[place()] = right & (sub_group_warp_ballot(0xf0f0f0f, lane % 2) == (0xa0a0a0a & present));
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }
uint threadIdx_y(void) { return get_local_id(1); }
uint threadIdx_z(void) { return get_local_id(2); }
uint blockIdx_x(void) { return get_group_id(0); }

#ifdef CULANTRO_GRID_X
uint gridDim_x(void) { return CULANTRO_GRID_X; }
#else
uint gridDim_x(void) { return get_num_groups(0); }
#endif

// Intel's GPUs may serve a volatile load from a cache that other blocks' stores do not reach.
uint load_volatile_uint_global(const volatile global uint *address) {
#if defined(cl_intel_subgroups) && defined(__SPIR__) && __OPENCL_VERSION__ >= 200
    __attribute__((overloadable)) int __spirv_AtomicLoad(global int *, int, int);
    const int whole_device = 1, relaxed = 0;
    return __spirv_AtomicLoad((global int *)address, whole_device, relaxed);
#else
    return *address;
#endif
}

// OpenCL 1.2's fence reaches only the work-group.
void threadfence(void) {
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#if defined(__x86_64__) || defined(__aarch64__)
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#elif defined(__AMDGCN__)
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
#elif defined(__NV_CL_C_VERSION)
    __asm__ volatile("membar.gl;" ::: "memory");
#elif __OPENCL_VERSION__ >= 200
    void wide_fence(uint, int, int) __asm__("_Z22atomic_work_item_fencej12memory_order12memory_scope");
    wide_fence(CLK_GLOBAL_MEM_FENCE, 5, 2);
#endif
}

void block_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: place()
static uint place(void) {
    return blockIdx_x() * threads() + rank();
}

// checks.cu: check_fences(unsigned int*)
// The last block to finish must see what all have stored, though it has read those cells before.
// They lie after the marks, with a counter after them.
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_fences(global uint *marks, ulong marks_offset) {
    local uchar is_last;
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    uint total = gridDim_x() * threads();
    global volatile uint *cells = marks + total;
    bool right = true;
    for (uint at = rank(); at < total; at += threads()) {
        right = (right & (load_volatile_uint_global(&cells[at]) <= at + 1)) != 0;
    }
    cells[place()] = place() + 1;
    threadfence();
    block_barrier();
    if (rank() == 0) {
        is_last = atomic_add(&marks[2 * total], 1u) == gridDim_x() - 1;
    }
    block_barrier();
    for (uint at = rank(); is_last && at < total; at += threads()) {
        right = (right & (load_volatile_uint_global(&cells[at]) == at + 1)) != 0;
    }
    marks[place()] = right;
}

// Translated from CUDA by Culantro.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

// __half
typedef struct { ushort x; } half_;

// __half2
typedef struct __attribute__((aligned(4))) { half_ x; half_ y; } half2_;

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }
uint threadIdx_y(void) { return get_local_id(1); }
uint threadIdx_z(void) { return get_local_id(2); }
uint fp16x2_fma(uint a, uint b, uint c) { return as_uint(fma(as_half2(a), as_half2(b), as_half2(c))); }
uint blockIdx_x(void) { return get_group_id(0); }

ushort fp16_from_float_rn(float x) {
    ushort bits;
    vstore_half_rte(x, 0, (private half *)&bits);
    return isnan(x) ? 0x7fff : bits;
}

ushort fp16_add(ushort a, ushort b) { return as_ushort(as_half(a) + as_half(b)); }

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: place()
static uint place(uint block_x) {
    return block_x * threads() + rank();
}

// __culantro::__raw_fp16_of_bits(unsigned short)
static half_ raw_fp16_of_bits(ushort bits) {
    half_ value;
    value.x = bits;
    return value;
}

// __half2::__half2(const __half&, const __half&)
static void half2_init(half2_ *self, const half_ *low, const half_ *high) {
    self->x = *low;
    self->y = *high;
}

// __culantro::__bits_of_pair(__half2)
static uint bits_of_pair(half2_ a) {
    return ((uint)a.y.x << 16) | (int)a.x.x;
}

// __culantro::__raw_fp16x2_of_bits(unsigned int)
static half2_ raw_fp16x2_of_bits(uint bits) {
    half2_ pair;
    pair.x.x = bits;
    pair.y.x = bits >> 16;
    return pair;
}

// __hfma2(__half2, __half2, __half2)
static half2_ hfma2(half2_ a, half2_ b, half2_ c) {
    return raw_fp16x2_of_bits(fp16x2_fma(bits_of_pair(a), bits_of_pair(b), bits_of_pair(c)));
}

#ifndef CULANTRO_RESTRICT_0
#define CULANTRO_RESTRICT_0
#endif
// checks.cu: check_halves(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_halves(global uint *CULANTRO_RESTRICT_0 marks, ulong marks_offset) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    ushort small = place(blockIdx_x()) % 300;
    half_ denormal = raw_fp16_of_bits(small);
    half_ three;
    three.x = fp16_from_float_rn(3.0f);
    half_ above_one = raw_fp16_of_bits(0x3c01);
    half2_ temporary;
    half2_init(&temporary, &denormal, &above_one);
    half2_ value = temporary;
    half2_ temporary_2;
    half2_init(&temporary_2, &three, &above_one);
    half2_ value_2 = temporary_2;
    half2_ temporary_3;
    half_ temporary_4 = raw_fp16_of_bits(0xbc02 + marks[place(blockIdx_x())]);
    half2_init(&temporary_3, &denormal, &temporary_4);
    half2_ sums = hfma2(value, value_2, temporary_3);
    marks[place(blockIdx_x())] = sums.x.x == 4 * small && sums.y.x == 16 && raw_fp16_of_bits(fp16_add(denormal.x, denormal.x)).x == 2 * small;
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }
uint threadIdx_y(void) { return get_local_id(1); }
uint threadIdx_z(void) { return get_local_id(2); }
uint blockIdx_x(void) { return get_group_id(0); }

// Changes no bit. Intel's CPU runtime draws false conclusions from what it knows of such a number.
float unclassified_float(float x) {
#ifdef CULANTRO_HIDES_FLOATS
    x = as_float(as_uint(x) ^ (uint)get_global_offset(2));
#endif
    return x;
}

// For at most a quarter of a turn either way. The error is under 2^-22.
float sin_of_turns(float t) {
    float square = t * t, sum = fma(square, 39.536706f, -76.549782f);
    sum = fma(fma(sum, square, 81.601004f), square, -41.341655f);
    return t * fma(sum, square, 6.2831852f);
}

float sin_by_series(float x) {
    float t = x * (M_1_PI_F / 2);
    t -= rint(t);
    return sin_of_turns(copysign(fmin(fabs(t), 0.5f - fabs(t)), t));
}

float approx_sin(float x) { return sin_by_series(x); }

float cos_by_series(float x) {
    float t = x * (M_1_PI_F / 2);
    return sin_of_turns(0.25f - fabs(t - rint(t)));
}

float approx_cos(float x) { return cos_by_series(x); }
float approx_log(float x) { return native_log(x); }
float approx_exp2(float x) { return native_exp2(x); }
float approx_exp(float x) { return approx_exp2(x * M_LOG2E_F); }
float approx_divide(float x, float y) { return native_divide(x, y); }

// Without this, NVIDIA's compiler may multiply two bytes of a word as if they were its halves.
int opaque_int(int x) {
#ifdef __NV_CL_C_VERSION
    __asm__("" : "+r"(x));
#endif
    return x;
}

int dp4a_int(int a, int b, int sum) {
    char4 x = as_char4(opaque_int(a)), y = as_char4(opaque_int(b));
    return (uint)sum + x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;
}

uint dp4a_uint(uint a, uint b, uint sum) {
    uchar4 x = as_uchar4(opaque_int(a)), y = as_uchar4(opaque_int(b));
    return (uint)sum + x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;
}

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: place()
static uint place(uint block_x) {
    return block_x * threads() + rank();
}

// checks.cu: is_near(float, float, float)
static bool is_near(float seen, float exact, float bound) {
    return fabs(seen - exact) <= bound + 2.3841858e-7f * fabs(exact);
}

#ifndef CULANTRO_RESTRICT_0
#define CULANTRO_RESTRICT_0
#endif
// checks.cu: check_intrinsics(unsigned int*)
// The bounds are those that CUDA states.
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_intrinsics(global uint *CULANTRO_RESTRICT_0 marks, ulong marks_offset) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    float part = unclassified_float(place(blockIdx_x()) * 2654435761u) * 2.3283064e-10f;
    float angle = (part - 0.5f) * 6.28f;
    float near_one = 0.5f + 1.5f * part;
    bool right = is_near(approx_sin(angle), sin(angle), 3.6e-7f) && is_near(approx_cos(angle), cos(angle), 4.2e-7f);
    int value = is_near(approx_log(near_one), log(near_one), 3.6e-7f);
    right = (right & value) != 0;
    int value_2 = is_near(approx_exp(angle), exp(angle), 5.0f * 1.1920929e-7f * exp(angle));
    right = (right & value_2) != 0;
    int value_3 = is_near(approx_divide(angle, near_one) * near_one, angle, 2.3841858e-7f * fabs(angle));
    right = (right & value_3) != 0;
    int byte = place(blockIdx_x()) % 128;
    right = (right & (dp4a_int(0x7f80ff00 + byte, 0x2030405, 9) == -125 + 5 * byte)) != 0;
    right = (right & (dp4a_uint(0x7f80ff00u + byte, 0x2030405, 9) == 1667u + 5 * byte)) != 0;
    marks[place(blockIdx_x())] = right;
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

typedef float __attribute__((may_alias)) any_float;

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }
uint threadIdx_y(void) { return get_local_id(1); }
uint threadIdx_z(void) { return get_local_id(2); }
uint blockIdx_x(void) { return get_group_id(0); }

#ifdef CULANTRO_GRID_X
uint gridDim_x(void) { return CULANTRO_GRID_X; }
#else
uint gridDim_x(void) { return get_num_groups(0); }
#endif

void block_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

float atomic_add_float_local(local float *address, float value) {
    __attribute__((overloadable)) float __spirv_AtomicFAddEXT(local float *, int, int, float);
    const int whole_device = 1, relaxed = 0;
    return __spirv_AtomicFAddEXT(address, whole_device, relaxed, value);
}

// Changes no bit. Intel's CPU runtime draws false conclusions from what it knows of such a number.
float unclassified_float(float x) {
#ifdef CULANTRO_HIDES_FLOATS
    x = as_float(as_uint(x) ^ (uint)get_global_offset(2));
#endif
    return x;
}

float atomic_add_float_global(global float *address, float value) {
    __attribute__((overloadable)) float __spirv_AtomicFAddEXT(global float *, int, int, float);
    const int whole_device = 1, relaxed = 0;
    return __spirv_AtomicFAddEXT(address, whole_device, relaxed, value);
}

// checks.cu: threads()
static uint threads(void) {
    return blockDim_x() * blockDim_y() * blockDim_z();
}

// checks.cu: rank()
static uint rank(void) {
    return threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
}

// checks.cu: place()
static uint place(void) {
    return blockIdx_x() * threads() + rank();
}

// checks.cu: check_atomics(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_atomics(global uint *marks, ulong marks_offset) {
    local float near;
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    marks = AT_OFFSET(uint, marks, marks_offset);
    global any_float *far = (global any_float *)marks + gridDim_x() * threads() + blockIdx_x();
    if (rank() == 0) {
        near = 0.0f;
    }
    block_barrier();
    bool was_less = ((atomic_add_float_local(&near, 0.5f) < unclassified_float(threads()) * 0.5f) & (atomic_add_float_global(far, 2.0f) < unclassified_float(threads()) * 2.0f)) != 0;
    block_barrier();
    marks[place()] = was_less && near == unclassified_float(threads()) * 0.5f && atomic_add_float_global(far, 0.0f) == unclassified_float(threads()) * 2.0f;
}
