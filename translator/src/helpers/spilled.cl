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
