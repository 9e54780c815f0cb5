// What the passes call in place of an operator, or to keep a pointer as a number.

//: shift_left_{T} T=int:uint:32,uint:uint:32,long:ulong:64,ulong:ulong:64
// OpenCL wraps the count of a shift, where CUDA shifts every bit out.
{T} shift_left_{T}({T} value, uint count) { return count < {T2} ? ({T1})value << count : 0; }

//: shift_right_{T} T=uint:32,ulong:64
// OpenCL wraps the count of a shift, where CUDA shifts every bit out.
{T} shift_right_{T}({T} value, uint count) { return count < {T1} ? value >> count : 0; }

//: shift_right_{T} T=int:31,long:63
// OpenCL wraps the count of a shift, where CUDA fills every bit with the sign.
{T} shift_right_{T}({T} value, uint count) { return value >> min(count, {T1}u); }

//: copy_{N}_$0_$1 N=8:uint2,16:uint4 reads writes
void copy_{N}_$0_$1($0 void *to, const $1 void *from) {
    typedef {N1} __attribute__((may_alias)) Bits;
    *($0 Bits *)to = *(const $1 Bits *)from;
}

//: host_address
// The address by which the host knows a pointer. `bias` is what its buffer's addresses lack.
ulong host_address(const volatile global void *pointer, ulong bias) {
    return pointer ? (ulong)pointer + bias : 0;
}

//: private_to_address portable
// An address has a tag in its top two bits: 2 is private. Without `volatile`, Intel's compiler
// interleaves the variables of several work-items, and the address then leads elsewhere.
ulong private_to_address(const volatile private void *pointer) {
    volatile ulong address = (ulong)pointer;
    return address | 2UL << 62;
}

/// NVIDIA's first shared variable may lie at 0, so only `nullable` variants look for null.
//: {S}_to_address S=local:1,private:2,constant:3
// An address has a tag in its top two bits: 0 is global, 1 local, 2 private and 3 constant.
ulong {S}_to_address(const volatile {S} void *pointer) { return (ulong)pointer | {S1}UL << 62; }

//: nullable_{S}_to_address S=local,private,constant
ulong nullable_{S}_to_address(const volatile {S} void *pointer) {
    return pointer ? {S}_to_address(pointer) : 0;
}

//: is_{S}_address S=global:0,local:1,private:2,constant:3
bool is_{S}_address(ulong address) { return address >> 62 == {S1}; }

//: local_pointer portable
// Without `volatile`, Intel's compiler takes a store through this to miss every local variable.
local void *local_pointer(ulong address) {
    local void *volatile pointer = (local void *)(address << 2 >> 2);
    return pointer;
}

//: {S}_pointer S=local,private,constant
{S} void *{S}_pointer(ulong address) { return ({S} void *)(address << 2 >> 2); }

/// A kernel that follows no other address needs only the memory that textures were made over.
//: texture_address
// An address in a texture's descriptor, or among its texels.
ulong texture_address(ulong address) { return address; }

//: texture_mode
uint texture_mode(uint mode) { return mode; }

//: texture_mode hooked
#ifdef CULANTRO_ANY_TEXTURE
// The bits that any texture's mode has, and those that every one has.
uint texture_mode(uint mode) { return (mode & CULANTRO_ANY_TEXTURE) | CULANTRO_EVERY_TEXTURE; }
#else
uint texture_mode(uint mode) { return mode; }
#endif

//: texture_has_image
/// The shim makes macros of this and the next, in a variant that has images. `choose_paths` leaves
/// the calls only in the texts that may get one.
#ifndef CULANTRO_IMAGES
#define CULANTRO_IMAGE_PARAMETERS
#define CULANTRO_IMAGE_ARGUMENTS
int texture_has_image(ulong object) { return 0; }
#endif

//: texture_from_image writes
#ifndef CULANTRO_IMAGES
void texture_from_image(ulong object, float x, float y, float z, private uint *words) {}
#endif

//: texture_place_$0
// Where texels lie on the device. `texture_bits` reads there, with no need of the segments.
ulong texture_place_$0(const $0 void *pointer) { return (ulong)pointer; }

/// No kernel may write what it fetches, so these count as pure.
//: texture_bits_{N} N=8:uchar,16:ushort,32:uint,64:ulong
{N1} texture_bits_{N}(ulong place) {
    typedef {N1} __attribute__((may_alias)) Bits;
    return *(const global Bits *)place;
}

/// The two loads become one.
//: texture_bits_128
ulong texture_bits_128(ulong place, bool is_high) {
    typedef ulong2 __attribute__((may_alias)) Bits;
    ulong2 bits = *(const global Bits *)place;
    return is_high ? bits.y : bits.x;
}

//: global_pointer hooked
#ifdef CULANTRO_REAL_ADDRESSES
// The host's addresses are the device's, bar those in a table: a count, and rows that each hold
// the start and the end of a range, and the address of its copy.
global void *global_pointer(ulong address, const ulong *segments) {
#ifdef CULANTRO_SHADOW_TABLE
    const global ulong *table = (const global ulong *)segments[3];
    for (ulong low = 0, high = table[0]; low < high;) {
        ulong middle = (low + high) / 2;
        const global ulong *row = table + 1 + 3 * middle;
        if (address < row[0]) high = middle;
        else if (address >= row[1]) low = middle + 1;
        else return (global void *)(address - row[0] + row[2]);
    }
#endif
    return (global void *)address;
}
#else
// Follows one of the host's addresses. Each segment is a pair: the host's address of a buffer, and
// the device's. The nearest one below holds the address, once that is moved to the first zone.
global void *global_pointer(ulong address, const ulong *segments) {
#ifdef CULANTRO_ZONE_BITS
    if ((address & ~(CULANTRO_ZONE_BITS | CULANTRO_ZONE_BITS - 1)) == CULANTRO_FIRST_ZONE) {
        address &= ~CULANTRO_ZONE_BITS;
    }
#endif
#ifdef CULANTRO_SEGMENTS
    // There are at most so many, in order. With no branch, the table can stay in registers, and
    // the compiler follows an address only once.
    ulong shift = segments[1] - segments[0];
    #pragma unroll
    for (int i = 2; i < 2 * CULANTRO_SEGMENTS; i += 2) {
        ulong next = segments[i + 1] - segments[i];
        shift = address >= segments[i] ? next : shift;
    }
    return (global void *)(address + shift);
#else
    ulong offset = address - segments[0], buffer = segments[1];
    for (segments += 2; segments[0] != ULONG_MAX; segments += 2) {
        if (address - segments[0] < offset) {
            offset = address - segments[0];
            buffer = segments[1];
        }
    }
    return (global void *)(buffer + offset);
#endif
}
#endif

//: global_pointer
// Follows one of the host's addresses. Each segment is a pair: the host's address of a buffer, and
// the device's. The nearest one below holds the address.
global void *global_pointer(ulong address, const ulong *segments) {
    ulong offset = address - segments[0], buffer = segments[1];
    for (segments += 2; segments[0] != ULONG_MAX; segments += 2) {
        if (address - segments[0] < offset) {
            offset = address - segments[0];
            buffer = segments[1];
        }
    }
    return (global void *)(buffer + offset);
}

//: generic_address nvidia
// What a pointer to shared memory is to PTX, where an instruction names no space.
ulong generic_address(const volatile local void *pointer) {
    ulong address;
    asm("cvta.shared.u64 %0, %1;" : "=l"(address) : "l"((ulong)pointer));
    return address;
}

//: stop_thread nvidia
void stop_thread(void) { asm volatile("exit;" ::: "memory"); }

//: log_open reads writes volatile varies logs
// Reserves a record for the host to read. Gives the index of its payload, or 0 if there is no room.
uint log_open(global ulong *records, ulong tag, uint message, uint payload) {
    volatile global uint *header = (volatile global uint *)records;
    uint room = header[1], length = payload + 2;
    if (atomic_or(header, 0) >= room) return 0;
    uint start = atomic_add(header, length);
    if (start >= room || length > room - start) return 0;
    records[start + 2] = tag;
    records[start + 3] = (ulong)length << 32 | message;
    return start + 4;
}

//: log_fault
// Tells the host why a thread stopped: 1 is an assertion, 2 a trap, 3 a full stack, 4 a stall.
void log_fault(global ulong *records, uint fault) {
    atomic_cmpxchg((volatile global uint *)records + 2, 0, fault);
}

//: log_stall reads writes volatile logs
// Tells the host that a wait did not end.
void log_stall(global ulong *records) {
    atomic_cmpxchg((volatile global uint *)records + 2, 0, 4);
}

//: log_most_rounds
// The top byte of a launch's tag is the logarithm of how often a wait may go round, or 0.
ulong log_most_rounds(ulong tag) { return 1UL << (tag >> 56 ? tag >> 56 : 28); }

//: log_has_stalled nvidia
// Whether a wait has gone on too long, or some thread has failed, which may be the one awaited.
bool log_has_stalled(global ulong *records, ulong tag, uint rounds) {
    return rounds % 1024 == 0 && records
        && (((volatile global uint *)records)[2] != 0 || rounds == log_most_rounds(tag));
}

//: log_has_stalled
// Whether a wait has gone on too long, or some thread has failed, which may be the one awaited.
bool log_has_stalled(global ulong *records, ulong tag, uint rounds) {
    return atomic_or((volatile global uint *)records + 2, 0) != 0
        || rounds == log_most_rounds(tag);
}

//: log_text_length_$0 reads
uint log_text_length_$0(const $0 char *text) {
    uint length = 0;
    while (text && text[length]) ++length;
    return length;
}

//: log_text_words_$0 reads
uint log_text_words_$0(const $0 char *text) { return (log_text_length_$0(text) + 7) / 8; }

/// Its marker has no `writes`, which would keep the text out of constant memory.
//: log_text_$0 reads volatile logs
// Stores a string at an index in a record. Gives the index after it.
uint log_text_$0(const $0 char *text, global ulong *records, uint at) {
    uint length = log_text_length_$0(text);
    records[at] = length;
    for (uint i = 0; i < length; ++i) {
        records[at + 1 + i / 8] |= (ulong)(uchar)text[i] << i % 8 * 8;
    }
    return at + 1 + (length + 7) / 8;
}
