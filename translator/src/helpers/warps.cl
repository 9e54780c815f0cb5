// Barriers, and the warp operations as NVIDIA's hardware does them.
//
// Any builtin named `warp_*` or `block_*` is one that `lower/warps` must see. For the portable
// target it replaces all but the barriers with the helpers in emulated_warps.cl.

//: block_barrier
void block_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

//: wait_for_grid_$0 nvidia atomic volatile
// All the blocks are resident. What they add comes to 2^31, so the last one flips the top bit.
void wait_for_grid_$0($0 uint *counter) {
    block_barrier();
    if (get_local_id(0) + get_local_id(1) + get_local_id(2) == 0) {
        uint others = get_num_groups(0) * get_num_groups(1) * get_num_groups(2) - 1;
        bool is_first = get_group_id(0) + get_group_id(1) + get_group_id(2) == 0;
        threadfence();
        uint before = atomic_add(counter, is_first ? 0x80000000u - others : 1);
        while (((*(volatile $0 uint *)counter ^ before) & 0x80000000u) == 0) {}
        threadfence();
    }
    block_barrier();
}

//: warp_barrier nvidia
void warp_barrier(uint mask) { asm volatile("bar.warp.sync %0;" :: "r"(mask) : "memory"); }

//: warp_barrier
void warp_barrier(uint mask) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

//: tile_barrier
// That of a tile of so many threads, in several warps.
void tile_barrier(uint threads) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

//: warp_lockstep
// Orders volatile shared memory as a warp does by running in step.
void warp_lockstep(void) { barrier(CLK_LOCAL_MEM_FENCE); }

//: block_vote_count nvidia
int block_vote_count(int vote) {
    int count;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
                 : "=r"(count) : "r"(vote) : "memory");
    return count;
}

//: warp_shuffle{M}_{T} M=:idx:31:int,_up:up:0:uint,_down:down:31:uint,_xor:bfly:31:int T=int:r,uint:r,float:f nvidia
{T} warp_shuffle{M}_{T}(uint mask, {T} value, {M3} lane, int width) {
    {T} result;
    asm volatile("shfl.sync.{M1}.b32 %0, %1, %2, %3, %4;"
                 : "={T1}"(result) : "{T1}"(value), "r"(lane), "r"((32 - width) << 8 | {M2}), "r"(mask));
    return result;
}

//: warp_ballot nvidia
uint warp_ballot(uint mask, int vote) {
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                 : "=r"(votes) : "r"(vote), "r"(mask));
    return votes;
}

//: {N} N=warp_active_mask,converged_lanes nvidia
uint {N}(void) {
    uint lanes;
    asm volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}

//: converged_lanes
// The mask of an operation that names none. Inactive lanes take no part, whatever it says.
uint converged_lanes(void) { return 0xffffffffu; }

//: warp_match nvidia
uint warp_match(uint mask, uint value) {
    uint lanes;
    asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(lanes) : "r"(value), "r"(mask));
    return lanes;
}

//: warp_redux_{O} O=add:u32,max:u32,or:b32,xor:b32 nvidia
uint warp_redux_{O}(uint mask, uint value) {
    uint result;
    asm volatile("redux.sync.{O}.{O1} %0, %1, %2;" : "=r"(result) : "r"(value), "r"(mask));
    return result;
}

//: require_sm_{A} A=70,72,80 nvidia volatile
// Marks code that needs this compute capability.
void require_sm_{A}(void) {}

//: wait_for_warps_$0 nvidia atomic volatile
// One lane of each of some warps arrives, and waits for the others. The count only ever grows.
void wait_for_warps_$0(volatile $0 uint *arrivals, uint warps) {
    threadfence_block();
    uint round = atomic_inc(arrivals) / warps;
    while (*arrivals / warps == round) continue;
    threadfence_block();
}
