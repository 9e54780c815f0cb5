// What a kernel needs when its shared memory lies in a global buffer. Addresses in that keep the
// tag of local memory, so that none is taken for one of the host's.

//: group_index
ulong group_index(void) { return get_group_id(0); }

//: spilled_to_address
ulong spilled_to_address(const volatile global void *pointer) { return (ulong)pointer | 1UL << 62; }

//: nullable_spilled_to_address
ulong nullable_spilled_to_address(const volatile global void *pointer) {
    return pointer ? spilled_to_address(pointer) : 0;
}

//: spilled_pointer
global void *spilled_pointer(ulong address) { return (global void *)(address << 2 >> 2); }

//: spilled_generic_address
ulong spilled_generic_address(const volatile global void *pointer) { return (ulong)pointer; }

//: spilled_place
// What the low bits of a pointer into a block's part lead to.
global void *spilled_place(ulong start, uint address) { return (global void *)(start + (address - (uint)start)); }

//: spilled_tile nvidia synchronizes volatile varies
// A lane's word of one of the tiles that `ldmatrix` loads. Lane `8 * tile + r` knows where row `r` lies.
uint spilled_tile(ulong start, uint row, uint tile) {
    uint lane, word;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    uint address = warp_shuffle_uint(0xffffffffu, row, 8 * tile + lane / 4, 32) + lane % 4 * 4;
    asm volatile("ld.global.b32 %0, [%1];" : "=r"(word) : "l"(spilled_place(start, address)) : "memory");
    return word;
}

//: transposed_tile nvidia synchronizes volatile varies
uint transposed_tile(uint word) {
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
    return word;
}
