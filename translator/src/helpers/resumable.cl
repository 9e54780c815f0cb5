// The scheduler of a kernel whose threads meet in different places. See `lower/warps/resumable`.
//
// A thread that must wait posts a request on the board, and stops. The first lane of each warp then
// answers the requests of its lanes, and the first thread of the block those of the warps.
//
// The board is scratch memory. Its word 0 says whether any thread remains, and the 16 after it count
// the warps that have arrived at each named barrier. At 32 each warp has a request, and at 64 its
// operands. From 96 on, each thread has a request, a mask that its result replaces, and a value.
// It is volatile, so that no compiler works out a thread's next round from what it stored itself.

//: request_kind
// Those from CULANTRO_SYNCWARP on wait for the lanes of a mask.
typedef enum {
    CULANTRO_READY, CULANTRO_FINISHED, CULANTRO_POLL, CULANTRO_CONVERGE,
    CULANTRO_BARRIER, CULANTRO_ARRIVE, CULANTRO_TILE_BARRIER, CULANTRO_RELEASED,
    CULANTRO_SYNCWARP, CULANTRO_BALLOT, CULANTRO_MATCH,
    CULANTRO_ADD, CULANTRO_MAX, CULANTRO_OR, CULANTRO_XOR,
    CULANTRO_SHUFFLE, CULANTRO_SHUFFLE_UP, CULANTRO_SHUFFLE_DOWN, CULANTRO_SHUFFLE_XOR
} request_kind;

//: kind_of_request
// A request also holds a lane or a barrier's number, from bit 5, and where to resume, from bit 10.
request_kind kind_of_request(uint request) { return (request_kind)(request & 31); }

//: lowest_bit
uint lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

//: own_entry_$0 varies
volatile $0 uint *own_entry_$0(volatile $0 uint *board) { return board + 96 + 3 * rank_in_block(); }

//: post_request_$0 writes volatile varies
void post_request_$0(volatile $0 uint *board, uint point, request_kind kind, uint number, uint mask, uint value) {
    volatile $0 uint *entry = own_entry_$0(board);
    entry[0] = point << 10 | (number & 31) << 5 | kind;
    entry[1] = mask;
    entry[2] = value;
}

//: start_thread_$0 writes volatile varies
void start_thread_$0(volatile $0 uint *board) {
    post_request_$0(board, 0, CULANTRO_READY, 0, 0, 0);
    if (rank_in_block() == 0) {
        for (uint number = 0; number < 16; number++) {
            board[1 + number] = 0;
        }
    }
}

//: finish_thread_$0 writes volatile varies
void finish_thread_$0(volatile $0 uint *board) { post_request_$0(board, 0, CULANTRO_FINISHED, 0, 0, 0); }

//: restart_thread_$0 writes volatile varies
// Goes on from a grid barrier, or from the start for a point of all ones. With 0 it stays finished.
void restart_thread_$0(volatile $0 uint *board, uint point) {
    post_request_$0(board, point == 0xffffffffu ? 0 : point, point ? CULANTRO_READY : CULANTRO_FINISHED, 0, 0, 0);
}

//: may_resume_$0 reads volatile varies
bool may_resume_$0(volatile $0 uint *board) {
    request_kind kind = kind_of_request(*own_entry_$0(board));
    return kind == CULANTRO_READY ||
           (kind != CULANTRO_FINISHED && board[32 + rank_in_block() / 32] == CULANTRO_RELEASED);
}

//: resume_point_$0 reads volatile varies
uint resume_point_$0(volatile $0 uint *board) { return *own_entry_$0(board) >> 10; }

//: threads_remain_$0
bool threads_remain_$0(volatile $0 uint *board) { return board[0]; }

//: received_{T}_$0 T=int,uint,float reads volatile varies
{T} received_{T}_$0(volatile $0 uint *board) { return as_{T}(own_entry_$0(board)[1]); }

//: received_votes_$0 reads volatile varies
int received_votes_$0(volatile $0 uint *board) { return board[64 + rank_in_block() / 32]; }

//: await_{N}_$0 N=warp_poll:POLL,warp_lockstep:CONVERGE,warp_active_mask:CONVERGE,block_barrier:BARRIER,grid_barrier:FINISHED writes volatile varies
void await_{N}_$0(volatile $0 uint *board, uint point) {
    post_request_$0(board, point, CULANTRO_{N1}, 0, 0, 0);
}

//: await_block_vote_count_$0 writes volatile varies
void await_block_vote_count_$0(volatile $0 uint *board, uint point, int vote) {
    post_request_$0(board, point, CULANTRO_BARRIER, 0, 0, vote != 0);
}

//: await_block_named_barrier_$0 writes volatile varies
// With no threads given, it is for all those of the block.
void await_block_named_barrier_$0(volatile $0 uint *board, uint point, uint number, uint threads, int vote) {
    post_request_$0(board, point, CULANTRO_BARRIER, number & 15, threads, vote != 0);
}

//: await_block_named_arrival_$0 writes volatile varies
void await_block_named_arrival_$0(volatile $0 uint *board, uint point, uint number, uint threads) {
    post_request_$0(board, point, CULANTRO_ARRIVE, number & 15, threads, 0);
}

//: await_{N}_$0 N=warp_barrier:SYNCWARP:mask,tile_barrier:TILE_BARRIER:threads writes volatile varies
void await_{N}_$0(volatile $0 uint *board, uint point, uint {N2}) {
    post_request_$0(board, point, CULANTRO_{N1}, 0, {N2}, 0);
}

//: await_warp_{N}_$0 N=ballot:BALLOT:int,match:MATCH:uint,redux_add:ADD:uint,redux_max:MAX:uint,redux_or:OR:uint,redux_xor:XOR:uint writes volatile varies
void await_warp_{N}_$0(volatile $0 uint *board, uint point, uint mask, {N2} value) {
    post_request_$0(board, point, CULANTRO_{N1}, 0, mask, value);
}

//: await_warp_shuffle{M}_{T}_$0 M=:int:,_up:uint:_UP,_down:uint:_DOWN,_xor:int:_XOR T=int,uint,float writes volatile varies
void await_warp_shuffle{M}_{T}_$0(volatile $0 uint *board, uint point, uint mask, {T} value, {M1} lane, int width) {
    uint source = shuffle{M}_source(rank_in_block() % 32, lane, width);
    post_request_$0(board, point, CULANTRO_SHUFFLE{M2}, source, mask, as_uint(value));
}

//: combine_lanes_$0 reads
// The result of a ballot, a match or a reduction, for a lane whose own value is given.
uint combine_lanes_$0(volatile $0 uint *entries, uint members, request_kind kind, uint own) {
    uint result = 0;
    for (; members; members &= members - 1) {
        uint lane = lowest_bit(members), value = entries[3 * lane + 2];
        switch (kind) {
        case CULANTRO_BALLOT: result |= (uint)(value != 0) << lane; break;
        case CULANTRO_MATCH: result |= (uint)(value == own) << lane; break;
        case CULANTRO_ADD: result += value; break;
        case CULANTRO_MAX: result = max(result, value); break;
        case CULANTRO_OR: result |= value; break;
        default: result ^= value;
        }
    }
    return result;
}

//: release_lanes_$0 reads writes
// Gives some lanes with one kind of request their results. A lane that is not among them gives zero.
void release_lanes_$0(volatile $0 uint *entries, uint members) {
    uint result = members;
    for (uint left = members; left; left &= left - 1) {
        volatile $0 uint *entry = entries + 3 * lowest_bit(left);
        request_kind kind = kind_of_request(entry[0]);
        uint source = entry[0] >> 5 & 31;
        if (kind >= CULANTRO_SHUFFLE) {
            result = members >> source & 1 ? entries[3 * source + 2] : 0;
        } else if (kind == CULANTRO_MATCH || (kind > CULANTRO_SYNCWARP && left == members)) {
            result = combine_lanes_$0(entries, members, kind, entry[2]);
        }
        entry[0] &= ~1023u;
        entry[1] = result;
    }
}

//: earliest_lanes_$0 reads
// Those among some lanes that are the least far on in the kernel.
uint earliest_lanes_$0(volatile $0 uint *entries, uint lanes) {
    uint earliest = 0, least = 0xffffffffu;
    for (; lanes; lanes &= lanes - 1) {
        uint lane = lowest_bit(lanes), point = entries[3 * lane] >> 10;
        earliest = (point < least ? 0 : earliest) | (uint)(point <= least) << lane;
        least = min(least, point);
    }
    return earliest;
}

//: release_masks_$0 reads writes
// Releases the lanes of each mask that have all made the same request. Says whether there are any.
bool release_masks_$0(volatile $0 uint *entries, uint waiting, uint live) {
    bool has_released = false;
    while (waiting) {
        volatile $0 uint *first = entries + 3 * lowest_bit(waiting);
        uint members = 0;
        for (uint left = waiting; left; left &= left - 1) {
            volatile $0 uint *entry = entries + 3 * lowest_bit(left);
            if (kind_of_request(entry[0]) == kind_of_request(first[0]) && entry[1] == first[1]) {
                members |= left & -left;
            }
        }
        if ((first[1] & live & ~members) == 0) {
            release_lanes_$0(entries, members);
            has_released = true;
        }
        waiting &= ~members;
    }
    return has_released;
}

//: answer_lanes_$0 reads writes volatile varies
// Lanes that name no mask go on only once no others can, the earliest first, so that those which
// have parted come together again. Those that poll go last. If a mask can never be complete, its
// lanes go on with those that they have. What is left is a warp that waits at a barrier as a whole.
void answer_lanes_$0(volatile $0 uint *board) {
    if (rank_in_block() % 32 != 0) return;
    volatile $0 uint *entries = own_entry_$0(board);
    uint live = 0, polling = 0, converging = 0, masked = 0, votes = 0;
    #pragma unroll 1
    for (uint lane = 0; lane < lanes_in_warp(); lane++) {
        request_kind kind = kind_of_request(entries[3 * lane]);
        live |= (uint)(kind != CULANTRO_FINISHED) << lane;
        polling |= (uint)(kind == CULANTRO_POLL) << lane;
        converging |= (uint)(kind == CULANTRO_CONVERGE) << lane;
        masked |= (uint)(kind >= CULANTRO_SYNCWARP) << lane;
        votes += entries[3 * lane + 2];
    }
    uint warp = rank_in_block() / 32, request = CULANTRO_READY;
    if (!live) {
        request = CULANTRO_FINISHED;
    } else if (!(polling | converging | masked)) {
        volatile $0 uint *first = entries + 3 * lowest_bit(live);
        request = first[0] & 1023;
        board[64 + warp] = votes << 16 | first[1] / 32;
    } else if (!release_masks_$0(entries, masked, live)) {
        uint earliest = earliest_lanes_$0(entries, converging ? converging : masked);
        release_lanes_$0(entries, converging || !polling ? earliest : polling);
    }
    board[32 + warp] = request;
}

//: release_warps_$0 reads writes
void release_warps_$0(volatile $0 uint *board, uint members) {
    uint votes = 0;
    for (uint left = members; left; left &= left - 1) {
        votes += board[64 + lowest_bit(left)] >> 16;
    }
    for (; members; members &= members - 1) {
        board[32 + lowest_bit(members)] = CULANTRO_RELEASED;
        board[64 + lowest_bit(members)] = votes;
    }
}

//: warps_at_barrier_$0 reads
// Those among some warps that have made the same request as the one given.
uint warps_at_barrier_$0(volatile $0 uint *board, uint warps, uint first) {
    uint members = 0;
    for (; warps; warps &= warps - 1) {
        uint warp = lowest_bit(warps);
        bool is_same_size = (ushort)board[64 + warp] == (ushort)board[64 + first];
        members |= (uint)(board[32 + warp] == board[32 + first] && is_same_size) << warp;
    }
    return members;
}

//: answer_warps_$0 reads writes volatile varies
// Barriers count whole warps. If none can ever be complete, all the warps go on.
void answer_warps_$0(volatile $0 uint *board) {
    if (rank_in_block() != 0) return;
    uint live = 0, waiting = 0;
    #pragma unroll 1
    for (uint warp = 0; 32 * warp < blockDim_x() * blockDim_y() * blockDim_z(); warp++) {
        live |= (uint)(board[32 + warp] != CULANTRO_FINISHED) << warp;
        waiting |= (uint)(board[32 + warp] > CULANTRO_FINISHED) << warp;
    }
    bool is_stuck = waiting == live;
    for (uint left = waiting; left;) {
        uint first = lowest_bit(left), size = (ushort)board[64 + first], expected = live;
        request_kind kind = kind_of_request(board[32 + first]);
        if (kind == CULANTRO_TILE_BARRIER) {
            expected &= 0xffffffffu >> (32 - size) << (first & -size);
        }
        uint members = warps_at_barrier_$0(board, left & expected, first);
        volatile $0 uint *arrivals = board + 1 + (board[32 + first] >> 5);
        bool is_complete = members == expected;
        if (kind == CULANTRO_ARRIVE) {
            *arrivals += popcount(members);
            is_complete = true;
        } else if (kind == CULANTRO_BARRIER && size != 0) {
            uint missing = sub_sat(size, popcount(members));
            is_complete = *arrivals >= missing;
            *arrivals -= is_complete ? missing : 0;
        }
        if (is_complete) {
            release_warps_$0(board, members);
            is_stuck = false;
        }
        left &= ~members;
    }
    release_warps_$0(board, is_stuck ? waiting : 0);
    board[0] = live;
}
