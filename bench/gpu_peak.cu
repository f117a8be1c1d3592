// Measures the rate of 1-bit AND + POPCNT products of a Hopper GPU, with no memory traffic.
//
// nvcc -O3 -gencode=arch=compute_90a,code=sm_90a bench/gpu_peak.cu -o gpu_peak && ./gpu_peak

#include <cstdio>

constexpr int ITERATION_COUNT = 100000;
constexpr int THREAD_COUNT = 512;

#define OPERANDS_4(values, i) "+r"(values[i]), "+r"(values[i + 1]), "+r"(values[i + 2]), "+r"(values[i + 3])
#define OPERANDS_16(values, i) \
    OPERANDS_4(values, i), OPERANDS_4(values, i + 4), OPERANDS_4(values, i + 8), OPERANDS_4(values, i + 12)

__device__ unsigned hash_index(unsigned index) { return (index * 2654435761u ^ index >> 3) * 747796405u; }

__device__ void store_sum(const int (&counts)[64], int* output) {
    int sum = 0;
    for (int count : counts) sum += count;
    output[blockIdx.x * THREAD_COUNT + threadIdx.x] = sum;
}

// The instruction that the scan uses, which every card from compute capability 8.0 on has.
__global__ void run_mma(int* output) {
    int counts[64] = {};
    const unsigned a = hash_index(threadIdx.x), b = hash_index(a);
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
#pragma unroll
        for (int i = 0; i < 64; i += 4) {
            asm volatile(
                "mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : OPERANDS_4(counts, i)
                : "r"(a), "r"(b), "r"(a ^ b), "r"(a + b), "r"(3 * a), "r"(5 * b));
        }
    }
    store_sum(counts, output);
}

// The warp-group instruction, which only Hopper has.
__global__ void run_wgmma(int* output) {
    __shared__ __align__(128) unsigned operands[1024];
    for (int i = threadIdx.x; i < 1024; i += THREAD_COUNT) operands[i] = hash_index(i);
    asm volatile("fence.proxy.async.shared::cta;");
    __syncthreads();
    const unsigned long long descriptor = __cvta_generic_to_shared(operands) >> 4 | 8ull << 16 | 16ull << 32;
    int counts[64] = {};
    asm volatile("wgmma.fence.sync.aligned;");
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        asm volatile(
            "wgmma.mma_async.sync.aligned.m64n128k256.s32.b1.b1.and.popc "
            "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
            "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "
            "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
            "%59, %60, %61, %62, %63}, "
            "%64, %64, 1;"
            : OPERANDS_16(counts, 0), OPERANDS_16(counts, 16), OPERANDS_16(counts, 32),
              OPERANDS_16(counts, 48)
            : "l"(descriptor));
    }
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    store_sum(counts, output);
}

// Prints the rate of the second of two runs of `kernel`, in which each thread has 64 counts of 256 bits.
void print_rate(const char* name, void (*kernel)(int*)) {
    int block_count, *output;
    cudaDeviceGetAttribute(&block_count, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&output, block_count * THREAD_COUNT * sizeof(int));
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    kernel<<<block_count, THREAD_COUNT>>>(output);
    cudaEventRecord(start);
    kernel<<<block_count, THREAD_COUNT>>>(output);
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float milliseconds = 0;
    cudaEventElapsedTime(&milliseconds, start, end);
    const double product_count = double(block_count) * THREAD_COUNT * 64 * 256 * ITERATION_COUNT;
    printf("%s: %.3e bit products per second (%s)\n", name, 1e3 * product_count / milliseconds,
           cudaGetErrorString(cudaGetLastError()));
}

int main() {
    print_rate("mma.sync", run_mma);
    print_rate("wgmma", run_wgmma);
}
