// Translated from CUDA by Culantro.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

// __half
typedef struct { ushort x; } half_;

typedef struct __attribute__((aligned(16))) { uchar padding[16]; } Aligned16;

ushort fp16_from_float_rn(float x) {
    ushort bits;
    vstore_half_rte(x, 0, (private half *)&bits);
    return isnan(x) ? 0x7fff : bits;
}

uint threadIdx_z(void) { return get_local_id(2); }

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

uint threadIdx_y(void) { return get_local_id(1); }

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }

uint ptx_register_warpid(void) {
    return ((threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x()) / 32;
}

uint ptx_register_laneid(void) {
    return ((threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x()) % 32;
}

// The mask of an instruction that all the lanes of a warp must reach together.
uint whole_warp(void) { return 0xffffffffu; }

void sub_group_warp_lockstep(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

void sub_group_warp_barrier(uint mask) { sub_group_warp_lockstep(); }

uint lane_in_sub_group(void) {
    uint lane = __builtin_amdgcn_mbcnt_lo(~0u, 0);
#if __AMDGCN_WAVEFRONT_SIZE != 32
    lane = __builtin_amdgcn_mbcnt_hi(~0u, lane);
#endif
    return lane;
}

uint first_lane_of_warp(void) {
#if __AMDGCN_WAVEFRONT_SIZE == 32
    return 0;
#else
    return lane_in_sub_group() & 32;
#endif
}

uint lanes_where(int vote) {
    const int not_equal = 33;
    return __builtin_amdgcn_uicmp(vote, 0, not_equal) >> first_lane_of_warp();
}

// One row of a tile of A, or one column of a tile of B: a word from each lane of a group of four.
uint4 matrix_line_local(const local uint *words, uint index, uint group) {
    return ((const local uint4 *)words)[8 * index + group];
}

// One half of a row of A, which has 16 rows of 16.
uint4 matrix_row_local(const local uint *words, uint row, uint part) {
    return matrix_line_local(words, 2 * part + row / 8, row % 8);
}

// One half of a column of B, which comes after A.
uint4 matrix_column_local(const local uint *words, uint column, uint part) {
    return matrix_line_local(words, 4 + column / 8 * 2 + part, column % 8);
}

// Leaves an element of the product where the lane that holds it will look.
void matrix_put_local(local uint *words, uint row, uint column, float product) {
    uint element = column / 8 * 4 + row / 8 * 2 + column % 2;
    words[32 * element + row % 8 * 4 + column % 8 / 2] = as_uint(product);
}

// Puts the product of A and B in their place, if the device can. An instruction takes all the
// lanes of a wavefront.
bool matrix_multiply_f16_local(local uint *words, uint columns) {
#if defined(CULANTRO_MULTIPLIES_f16) && (defined(__GFX11__) || defined(__GFX12__)) && __AMDGCN_WAVEFRONT_SIZE == 32
    if (lanes_where(1) != whole_warp()) return false;
    uint line = lane_in_sub_group() % 16, part = lane_in_sub_group() / 16, column = line % columns;
#ifdef __GFX11__
    uint8 a = (uint8)(matrix_row_local(words, line, 0), matrix_row_local(words, line, 1));
    uint8 b = (uint8)(matrix_column_local(words, column, 0), matrix_column_local(words, column, 1));
    float8 product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(a), as_half16(b), (float8)0);
    uint first = part, step = 2;
#else
    uint4 a = matrix_row_local(words, line, part), b = matrix_column_local(words, column, part);
    float8 product = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8(a), as_half8(b), (float8)0);
    uint first = 8 * part, step = 1;
#endif
    sub_group_warp_lockstep();
    for (uint i = 0; i < 8; i++) matrix_put_local(words, first + i * step, column, product[i]);
    sub_group_warp_lockstep();
    return true;
#elif defined(CULANTRO_MULTIPLIES_f16) && (defined(__gfx942__) || defined(__gfx950__))
    if (__builtin_amdgcn_uicmp(1, 0, 33) != ~0ul) return false;
    uint line = lane_in_sub_group() % 16, part = lane_in_sub_group() / 16, column = line % columns;
    for (uint warp = 0; warp < 2; warp++) {
        uint own = (uintptr_t)words;
        local uint *its = words + (int)(__builtin_amdgcn_ds_bpermute(128 * warp, own) - own) / 4;
        uint4 a = matrix_row_local(its, line, part / 2), b = matrix_column_local(its, column, part / 2);
        uint2 x = part % 2 ? a.hi : a.lo, y = part % 2 ? b.hi : b.lo;
        float4 product = __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(x), as_half4(y), (float4)0, 0, 0, 0);
        sub_group_warp_lockstep();
        for (uint i = 0; i < 4; i++) matrix_put_local(its, 4 * part + i, column, product[i]);
    }
    sub_group_warp_lockstep();
    return true;
#else
    return false;
#endif
}

float matrix_add_product_local(const local uint *words, uint element, float sum) {
    return sum + as_float(words[32 * element + ptx_register_laneid()]);
}

float fp16_to_float(ushort bits) { return vload_half(0, (const private half *)&bits); }

float matrix_dot_f16(uint a, uint b, float sum) {
    sum += fp16_to_float(a) * fp16_to_float(b);
    return sum + fp16_to_float(a >> 16) * fp16_to_float(b >> 16);
}

// PoCL converts eight halves faster than one.
float matrix_dot_lines_f16(uint4 a, uint4 b, float sum) {
#ifdef POCL_DEVICE_ADDRESS_BITS
    float8 terms = vload_half8(0, (const private half *)&a) * vload_half8(0, (const private half *)&b);
    return sum + terms.s0 + terms.s1 + terms.s2 + terms.s3 + terms.s4 + terms.s5 + terms.s6 + terms.s7;
#else
    sum = matrix_dot_f16(a.y, b.y, matrix_dot_f16(a.x, b.x, sum));
    return matrix_dot_f16(a.w, b.w, matrix_dot_f16(a.z, b.z, sum));
#endif
}

// Adds the product of the lane's row of tile `a` and one of its two columns of tile `b`.
float matrix_add_f16_local(const local uint *words, uint a, uint b, uint which, float sum) {
    uint4 row = matrix_line_local(words, a, ptx_register_laneid() / 4);
    uint4 column = matrix_line_local(words, b, ptx_register_laneid() % 4 * 2 + which);
    return matrix_dot_lines_f16(row, column, sum);
}

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint blockIdx_x(void) { return get_group_id(0); }

// matrices.cu: left(unsigned int, unsigned int, unsigned int)
// A's elements are the bits of denormals, which CUDA's tensor cores keep.
static uint left(uint warp, uint row, uint k) {
    return (row * 7 + k * k + warp) % 61;
}

// matrices.cu: right(unsigned int, unsigned int)
static int right(uint column, uint k) {
    return (int)(column * 5 + k * 3) % 17 - 8;
}

// __culantro::__integer_to_odd<int>(int)
static float integer_to_odd_int(int n) {
    ulong magnitude = n > 0 ? n : 0UL - n;
    float scale = n > 0 || n == 0 ? 1 : -1;
    for (; magnitude >> 24; scale *= 2.0f) {
        magnitude = (magnitude >> 1) | (magnitude & 1);
    }
    return scale * magnitude;
}

// matrices.cu: Lambda::operator()(int, int) const
static uint Lambda_call(int x, int y) {
    half_ temporary;
    temporary.x = fp16_from_float_rn(integer_to_odd_int(x));
    uint value = (int)temporary.x;
    half_ temporary_2;
    temporary_2.x = fp16_from_float_rn(integer_to_odd_int(y));
    return value | ((uint)temporary_2.x << 16);
}

// matrices.cu: Lambda::operator()(float*, unsigned int*, unsigned int*) const
static void Lambda_call_2(float *d, uint *a, uint *b, local uint *fragments) {
    {
        float output = d[0];
        float output_2 = d[1];
        float output_3 = d[2];
        float output_4 = d[3];
        uint input = a[0];
        uint input_2 = a[1];
        uint input_3 = a[2];
        uint input_4 = a[3];
        uint input_5 = b[0];
        uint input_6 = b[1];
        {
            local uint *own = &fragments[ptx_register_warpid() * 192] + ptx_register_laneid();
            own[0] = input;
            own[32] = input_2;
            own[64] = input_3;
            own[96] = input_4;
            own[128] = input_5;
            own[160] = input_6;
        }
        sub_group_warp_barrier(whole_warp());
        {
            local uint *words = &fragments[ptx_register_warpid() * 192];
            bool is_multiplied = matrix_multiply_f16_local(words, 8);
            float sum = output;
            float sum_2 = output_2;
            float sum_3 = output_3;
            float sum_4 = output_4;
            if (is_multiplied) {
                sum = matrix_add_product_local(words, 0, sum);
                sum_2 = matrix_add_product_local(words, 1, sum_2);
                sum_3 = matrix_add_product_local(words, 2, sum_3);
                sum_4 = matrix_add_product_local(words, 3, sum_4);
            } else {
                sum = matrix_add_f16_local(words, 2, 5, 0, matrix_add_f16_local(words, 0, 4, 0, output));
                sum_2 = matrix_add_f16_local(words, 2, 5, 1, matrix_add_f16_local(words, 0, 4, 1, output_2));
                sum_3 = matrix_add_f16_local(words, 3, 5, 0, matrix_add_f16_local(words, 1, 4, 0, output_3));
                sum_4 = matrix_add_f16_local(words, 3, 5, 1, matrix_add_f16_local(words, 1, 4, 1, output_4));
            }
            output = sum;
            output_2 = sum_2;
            output_3 = sum_3;
            output_4 = sum_4;
        }
        sub_group_warp_barrier(whole_warp());
        d[0] = output;
        d[1] = output_2;
        d[2] = output_3;
        d[3] = output_4;
    }
}

// matrices.cu: check<8, Lambda, Lambda>(unsigned int*, float, Lambda, Lambda)
static void check_8_(global uint *marks, float scale, local uint *fragments) {
    uint own = threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
    uint threads = blockDim_x() * blockDim_y() * blockDim_z();
    uint warp = own / 32;
    uint group = own % 32 / 4;
    uint first = own % 4 * 2;
    bool is_right = true;
    if (32 * warp + 32 <= threads) {
        uint a[4];
        uint b[4];
        float d[8] = {0};
        for (uint i = 0; i < 4; ++i) {
            uint row = group + i % 2 * 8;
            uint k = first + i / 2 * 8;
            a[i] = left(warp, row, k) | (left(warp, row, k + 1) << 16);
            uint column = group + i / 2 * 8;
            uint j = first + i % 2 * 8;
            b[i] = Lambda_call(right(column, j), right(column, j + 1));
        }
        Lambda_call_2(d, a, b, fragments);
        #pragma unroll 1
        for (uint i = 0; i < 4; ++i) {
            int sum = 0;
            #pragma unroll 1
            for (uint k = 0; k < 16; ++k) {
                sum += left(warp, group + i / 2 % 2 * 8, k) * right(first + i % 2 + i / 4 * 8, k);
            }
            is_right = (is_right & (d[i] == sum * scale)) != 0;
        }
    }
    marks[blockIdx_x() * threads + own] = is_right;
}

// matrices.cu: check_f16(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_f16(global uint *marks, ulong marks_offset, local Aligned16 *scratch_memory) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    local uint *fragments = (local uint *)scratch_memory;
    marks = AT_OFFSET(uint, marks, marks_offset);
    check_8_(marks, 5.9604645e-8f, fragments);
}

// Translated from CUDA by Culantro.

// A CUDA pointer arrives as a buffer and a count of bytes into it.
#define AT_OFFSET(type, buffer, offset) ((global type *)((global char *)(buffer) + (offset)))

typedef struct __attribute__((aligned(16))) { uchar padding[16]; } Aligned16;

uint threadIdx_z(void) { return get_local_id(2); }

#ifdef CULANTRO_BLOCK_Y
uint blockDim_y(void) { return CULANTRO_BLOCK_Y; }
#else
uint blockDim_y(void) { return get_local_size(1); }
#endif

uint threadIdx_y(void) { return get_local_id(1); }

#ifdef CULANTRO_BLOCK_X
uint blockDim_x(void) { return CULANTRO_BLOCK_X; }
#else
uint blockDim_x(void) { return get_local_size(0); }
#endif

uint threadIdx_x(void) { return get_local_id(0); }

uint ptx_register_warpid(void) {
    return ((threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x()) / 32;
}

uint ptx_register_laneid(void) {
    return ((threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x()) % 32;
}

// The mask of an instruction that all the lanes of a warp must reach together.
uint whole_warp(void) { return 0xffffffffu; }

void sub_group_warp_lockstep(void) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

void sub_group_warp_barrier(uint mask) { sub_group_warp_lockstep(); }

uint lane_in_sub_group(void) {
    uint lane = __builtin_amdgcn_mbcnt_lo(~0u, 0);
#if __AMDGCN_WAVEFRONT_SIZE != 32
    lane = __builtin_amdgcn_mbcnt_hi(~0u, lane);
#endif
    return lane;
}

uint first_lane_of_warp(void) {
#if __AMDGCN_WAVEFRONT_SIZE == 32
    return 0;
#else
    return lane_in_sub_group() & 32;
#endif
}

uint lanes_where(int vote) {
    const int not_equal = 33;
    return __builtin_amdgcn_uicmp(vote, 0, not_equal) >> first_lane_of_warp();
}

// One row of a tile of A, or one column of a tile of B: a word from each lane of a group of four.
uint4 matrix_line_local(const local uint *words, uint index, uint group) {
    return ((const local uint4 *)words)[8 * index + group];
}

// One half of a row of A, which has 16 rows of 16.
uint4 matrix_row_local(const local uint *words, uint row, uint part) {
    return matrix_line_local(words, 2 * part + row / 8, row % 8);
}

// One half of a column of B, which comes after A.
uint4 matrix_column_local(const local uint *words, uint column, uint part) {
    return matrix_line_local(words, 4 + column / 8 * 2 + part, column % 8);
}

// Leaves an element of the product where the lane that holds it will look.
void matrix_put_local(local uint *words, uint row, uint column, float product) {
    uint element = column / 8 * 4 + row / 8 * 2 + column % 2;
    words[32 * element + row % 8 * 4 + column % 8 / 2] = as_uint(product);
}

// Puts the product of A and B in their place, if the device can. An instruction takes all the
// lanes of a wavefront.
bool matrix_multiply_bf16_local(local uint *words, uint columns) {
#if defined(CULANTRO_MULTIPLIES_bf16) && (defined(__GFX11__) || defined(__GFX12__)) && __AMDGCN_WAVEFRONT_SIZE == 32
    if (lanes_where(1) != whole_warp()) return false;
    uint line = lane_in_sub_group() % 16, part = lane_in_sub_group() / 16, column = line % columns;
#ifdef __GFX11__
    uint8 a = (uint8)(matrix_row_local(words, line, 0), matrix_row_local(words, line, 1));
    uint8 b = (uint8)(matrix_column_local(words, column, 0), matrix_column_local(words, column, 1));
    float8 product = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(a), as_short16(b), (float8)0);
    uint first = part, step = 2;
#else
    uint4 a = matrix_row_local(words, line, part), b = matrix_column_local(words, column, part);
    float8 product = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as_short8(a), as_short8(b), (float8)0);
    uint first = 8 * part, step = 1;
#endif
    sub_group_warp_lockstep();
    for (uint i = 0; i < 8; i++) matrix_put_local(words, first + i * step, column, product[i]);
    sub_group_warp_lockstep();
    return true;
#elif defined(CULANTRO_MULTIPLIES_bf16) && (defined(__gfx942__) || defined(__gfx950__))
    if (__builtin_amdgcn_uicmp(1, 0, 33) != ~0ul) return false;
    uint line = lane_in_sub_group() % 16, part = lane_in_sub_group() / 16, column = line % columns;
    for (uint warp = 0; warp < 2; warp++) {
        uint own = (uintptr_t)words;
        local uint *its = words + (int)(__builtin_amdgcn_ds_bpermute(128 * warp, own) - own) / 4;
        uint4 a = matrix_row_local(its, line, part / 2), b = matrix_column_local(its, column, part / 2);
        uint2 x = part % 2 ? a.hi : a.lo, y = part % 2 ? b.hi : b.lo;
        float4 product = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_short4(x), as_short4(y), (float4)0, 0, 0, 0);
        sub_group_warp_lockstep();
        for (uint i = 0; i < 4; i++) matrix_put_local(its, 4 * part + i, column, product[i]);
    }
    sub_group_warp_lockstep();
    return true;
#else
    return false;
#endif
}

float matrix_add_product_local(const local uint *words, uint element, float sum) {
    return sum + as_float(words[32 * element + ptx_register_laneid()]);
}

float bf16_to_float(ushort bits) { return as_float((uint)bits << 16); }

float matrix_dot_bf16(uint a, uint b, float sum) {
    sum += bf16_to_float(a) * bf16_to_float(b);
    return sum + bf16_to_float(a >> 16) * bf16_to_float(b >> 16);
}

float matrix_dot_lines_bf16(uint4 a, uint4 b, float sum) {
    sum = matrix_dot_bf16(a.y, b.y, matrix_dot_bf16(a.x, b.x, sum));
    return matrix_dot_bf16(a.w, b.w, matrix_dot_bf16(a.z, b.z, sum));
}

// Adds the product of the lane's row of tile `a` and one of its two columns of tile `b`.
float matrix_add_bf16_local(const local uint *words, uint a, uint b, uint which, float sum) {
    uint4 row = matrix_line_local(words, a, ptx_register_laneid() / 4);
    uint4 column = matrix_line_local(words, b, ptx_register_laneid() % 4 * 2 + which);
    return matrix_dot_lines_bf16(row, column, sum);
}

#ifdef CULANTRO_BLOCK_Z
uint blockDim_z(void) { return CULANTRO_BLOCK_Z; }
#else
uint blockDim_z(void) { return get_local_size(2); }
#endif

uint blockIdx_x(void) { return get_group_id(0); }

// matrices.cu: left(unsigned int, unsigned int, unsigned int)
// A's elements are the bits of denormals, which CUDA's tensor cores keep.
static uint left(uint warp, uint row, uint k) {
    return (row * 7 + k * k + warp) % 61;
}

// matrices.cu: right(unsigned int, unsigned int)
static int right(uint column, uint k) {
    return (int)(column * 5 + k * 3) % 17 - 8;
}

// matrices.cu: Lambda::operator()(int, int) const
static uint Lambda_call(int x, int y) {
    return (as_uint(x * 1.2676506e30f) >> 16) | as_uint(y * 1.2676506e30f);
}

// matrices.cu: Lambda::operator()(float*, unsigned int*, unsigned int*) const
static void Lambda_call_2(float *d, uint *a, uint *b, local uint *fragments) {
    {
        float output = d[0];
        float output_2 = d[1];
        float output_3 = d[2];
        float output_4 = d[3];
        float output_5 = d[4];
        float output_6 = d[5];
        float output_7 = d[6];
        float output_8 = d[7];
        uint input = a[0];
        uint input_2 = a[1];
        uint input_3 = a[2];
        uint input_4 = a[3];
        uint input_5 = b[0];
        uint input_6 = b[1];
        uint input_7 = b[2];
        uint input_8 = b[3];
        {
            local uint *own = &fragments[ptx_register_warpid() * 256] + ptx_register_laneid();
            own[0] = input;
            own[32] = input_2;
            own[64] = input_3;
            own[96] = input_4;
            own[128] = input_5;
            own[160] = input_6;
            own[192] = input_7;
            own[224] = input_8;
        }
        sub_group_warp_barrier(whole_warp());
        {
            local uint *words = &fragments[ptx_register_warpid() * 256];
            bool is_multiplied = matrix_multiply_bf16_local(words, 16);
            float sum = output;
            float sum_2 = output_2;
            float sum_3 = output_3;
            float sum_4 = output_4;
            float sum_5 = output_5;
            float sum_6 = output_6;
            float sum_7 = output_7;
            float sum_8 = output_8;
            if (is_multiplied) {
                sum = matrix_add_product_local(words, 0, sum);
                sum_2 = matrix_add_product_local(words, 1, sum_2);
                sum_3 = matrix_add_product_local(words, 2, sum_3);
                sum_4 = matrix_add_product_local(words, 3, sum_4);
                sum_5 = matrix_add_product_local(words, 4, sum_5);
                sum_6 = matrix_add_product_local(words, 5, sum_6);
                sum_7 = matrix_add_product_local(words, 6, sum_7);
                sum_8 = matrix_add_product_local(words, 7, sum_8);
            } else {
                sum = matrix_add_bf16_local(words, 2, 5, 0, matrix_add_bf16_local(words, 0, 4, 0, output));
                sum_2 = matrix_add_bf16_local(words, 2, 5, 1, matrix_add_bf16_local(words, 0, 4, 1, output_2));
                sum_3 = matrix_add_bf16_local(words, 3, 5, 0, matrix_add_bf16_local(words, 1, 4, 0, output_3));
                sum_4 = matrix_add_bf16_local(words, 3, 5, 1, matrix_add_bf16_local(words, 1, 4, 1, output_4));
                sum_5 = matrix_add_bf16_local(words, 2, 7, 0, matrix_add_bf16_local(words, 0, 6, 0, output_5));
                sum_6 = matrix_add_bf16_local(words, 2, 7, 1, matrix_add_bf16_local(words, 0, 6, 1, output_6));
                sum_7 = matrix_add_bf16_local(words, 3, 7, 0, matrix_add_bf16_local(words, 1, 6, 0, output_7));
                sum_8 = matrix_add_bf16_local(words, 3, 7, 1, matrix_add_bf16_local(words, 1, 6, 1, output_8));
            }
            output = sum;
            output_2 = sum_2;
            output_3 = sum_3;
            output_4 = sum_4;
            output_5 = sum_5;
            output_6 = sum_6;
            output_7 = sum_7;
            output_8 = sum_8;
        }
        sub_group_warp_barrier(whole_warp());
        d[0] = output;
        d[1] = output_2;
        d[2] = output_3;
        d[3] = output_4;
        d[4] = output_5;
        d[5] = output_6;
        d[6] = output_7;
        d[7] = output_8;
    }
}

// matrices.cu: check<16, Lambda, Lambda>(unsigned int*, float, Lambda, Lambda)
static void check_16_(global uint *marks, float scale, local uint *fragments) {
    uint own = threadIdx_x() + blockDim_x() * (threadIdx_y() + blockDim_y() * threadIdx_z());
    uint threads = blockDim_x() * blockDim_y() * blockDim_z();
    uint warp = own / 32;
    uint group = own % 32 / 4;
    uint first = own % 4 * 2;
    bool is_right = true;
    if (32 * warp + 32 <= threads) {
        uint a[4];
        uint b[4];
        float d[8] = {0};
        for (uint i = 0; i < 4; ++i) {
            uint row = group + i % 2 * 8;
            uint k = first + i / 2 * 8;
            a[i] = left(warp, row, k) | (left(warp, row, k + 1) << 16);
            uint column = group + i / 2 * 8;
            uint j = first + i % 2 * 8;
            b[i] = Lambda_call(right(column, j), right(column, j + 1));
        }
        Lambda_call_2(d, a, b, fragments);
        #pragma unroll 1
        for (uint i = 0; i < 8; ++i) {
            int sum = 0;
            #pragma unroll 1
            for (uint k = 0; k < 16; ++k) {
                sum += left(warp, group + i / 2 % 2 * 8, k) * right(first + i % 2 + i / 4 * 8, k);
            }
            is_right = (is_right & (d[i] == sum * scale)) != 0;
        }
    }
    marks[blockIdx_x() * threads + own] = is_right;
}

// matrices.cu: check_bf16(unsigned int*)
#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
kernel void check_bf16(global uint *marks, ulong marks_offset, local Aligned16 *scratch_memory) {
#ifdef CULANTRO_VALUE_1
    marks_offset = CULANTRO_VALUE_1;
#endif
    local uint *fragments = (local uint *)scratch_memory;
    marks = AT_OFFSET(uint, marks, marks_offset);
    check_16_(marks, 1.1641532e-10f, fragments);
}
