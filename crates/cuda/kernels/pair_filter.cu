// The table filter for pairs. It is a module of its own, so that the driver compiles only what a job uses.

#include "table_filter.cuh"

extern "C" __global__ void __launch_bounds__(128)
    filter_tables(Encoding encoding, Tile tile, FilterBuffers buffers, Thresholds thresholds,
                  const TableBound* __restrict__ bound, u32 total_rows, u32 total_sum) {
    filter_table<2>(encoding, tile, buffers, thresholds, *bound, make_uint2(total_rows, total_sum));
}
