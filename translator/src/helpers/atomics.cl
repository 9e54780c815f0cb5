// The atomics that OpenCL lacks. Each gives the value that it replaced.
//
// NVIDIA's assembler turns `atom` into the faster `red` where the result is unused. Elsewhere they
// are compare-and-swap loops, which start from a guess because a plain read would be a data race.

//: atomic_add_{T}_$0 T=float:f32:f,double:f64:d nvidia global
{T} atomic_add_{T}_$0($0 {T} *address, {T} value) {
    {T} old;
    asm volatile("atom.global.add.{T1} %0, [%1], %2;"
                 : "={T2}"(old) : "l"(address), "{T2}"(value) : "memory");
    return old;
}

//: atomic_add_{T}_$0 T=float:f32:f,double:f64:d nvidia local
{T} atomic_add_{T}_$0($0 {T} *address, {T} value) {
    {T} old;
    asm volatile("atom.shared.add.{T1} %0, [%1], %2;"
                 : "={T2}"(old) : "l"((ulong)address), "{T2}"(value) : "memory");
    return old;
}

//: atomic_{N}_{T}_$0 N=add:,add_by_loop:atomic T=float:uint:atomic,double:ulong:atom {N1}
{T} atomic_{N}_{T}_$0($0 {T} *address, {T} value) {
    {T1} expected, seen = 0;
    do {
        expected = seen;
        seen = {T2}_cmpxchg(($0 {T1} *)address, expected, as_{T1}(as_{T}(expected) + value));
    } while (seen != expected);
    return as_{T}(seen);
}

//: atomic_{O}_wrap_$0 O=inc:adds,dec:subtracts nvidia global atomic {O1}
uint atomic_{O}_wrap_$0($0 uint *address, uint limit) {
    uint old;
    asm volatile("atom.global.{O}.u32 %0, [%1], %2;"
                 : "=r"(old) : "l"(address), "r"(limit) : "memory");
    return old;
}

//: atomic_{O}_wrap_$0 O=inc:adds,dec:subtracts nvidia local atomic {O1}
uint atomic_{O}_wrap_$0($0 uint *address, uint limit) {
    uint old;
    asm volatile("atom.shared.{O}.u32 %0, [%1], %2;"
                 : "=r"(old) : "l"((ulong)address), "r"(limit) : "memory");
    return old;
}

//: atomic_inc_wrap_$0 atomic adds
uint atomic_inc_wrap_$0($0 uint *address, uint limit) {
    uint old, seen = 0;
    do {
        old = seen;
        seen = atomic_cmpxchg(address, old, old >= limit ? 0 : old + 1);
    } while (seen != old);
    return old;
}

//: atomic_dec_wrap_$0 atomic subtracts
uint atomic_dec_wrap_$0($0 uint *address, uint limit) {
    uint old, seen = 0;
    do {
        old = seen;
        seen = atomic_cmpxchg(address, old, old == 0 || old > limit ? limit : old - 1);
    } while (seen != old);
    return old;
}

//: atomic_read_{T}_$0 T=uint,ulong nvidia atomic
{T} atomic_read_{T}_$0(volatile $0 {T} *address) { return *address; }

//: atomic_read_{T}_$0 T=uint:atomic,ulong:atom atomic
{T} atomic_read_{T}_$0($0 {T} *address) { return {T1}_or(address, ({T})0); }

//: atomic_cmpxchg_ushort_$0 atomic
// Works on the 32-bit word that holds the value.
ushort atomic_cmpxchg_ushort_$0($0 ushort *address, ushort expected, ushort value) {
    uint is_high = (size_t)address / 2 % 2, shift = 16 * is_high;
    $0 uint *word = ($0 uint *)(address - is_high);
    uint old, seen = (uint)expected << shift;
    do {
        old = seen;
        seen = atomic_cmpxchg(word, old, old ^ (uint)(expected ^ value) << shift);
    } while (seen != old && (ushort)(seen >> shift) == expected);
    return seen >> shift;
}

//: {F}_atomic_add_$0 F=fp16:f16:ushort:h,fp16x2:f16x2:uint:r nvidia global atomic adds
{F2} {F}_atomic_add_$0($0 {F2} *address, {F2} value) {
    {F2} old;
    asm volatile("atom.global.add.noftz.{F1} %0, [%1], %2;"
                 : "={F3}"(old) : "l"(address), "{F3}"(value) : "memory");
    return old;
}

//: {F}_atomic_add_$0 F=fp16,bf16 atomic adds
ushort {F}_atomic_add_$0($0 ushort *address, ushort value) {
    ushort old, seen = 0;
    do {
        old = seen;
        seen = atomic_cmpxchg_ushort_$0(address, old, {F}_add(old, value));
    } while (seen != old);
    return old;
}

//: {F}_atomic_add_$0 F=fp16x2,bf16x2 atomic adds
uint {F}_atomic_add_$0($0 uint *address, uint value) {
    uint old, seen = 0;
    do {
        old = seen;
        seen = atomic_cmpxchg(address, old, {F}_add(old, value));
    } while (seen != old);
    return old;
}

//: {N}_{T}_$0 N=atomic_accumulate,accumulate_by_exchanges T=float:uint:atomic,double:ulong:atom atomic
// Adds to a sum that nobody reads meanwhile: takes it out, adds, and puts it back. Whatever another
// thread has put there since is added in turn. The result is always zero.
{T} {N}_{T}_$0($0 {T} *address, {T} value) {
    $0 {T1} *bits = ($0 {T1} *)address;
    while (value != 0) {
        value += as_{T}({T2}_xchg(bits, ({T1})0));
        value = as_{T}({T2}_xchg(bits, as_{T1}(value)));
    }
    return value;
}

//: system_scope volatile
// The host may update what the next atomic does. No atomic of OpenCL 1.2 allows for that.
void system_scope(void) {}
