#ifdef CULANTRO_BLOCK_X
__attribute__((reqd_work_group_size(CULANTRO_BLOCK_X, CULANTRO_BLOCK_Y, CULANTRO_BLOCK_Z)))
#endif
