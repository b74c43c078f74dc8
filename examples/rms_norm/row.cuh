// One block normalises one row. with_load_inline.py and with_cupy.py both compile this.
extern "C" __global__ void rms_norm_rows(const float* x, const float* scale, float* y, int width) {
  __shared__ float sums[32];
  x += static_cast<long long>(blockIdx.x) * width;
  y += static_cast<long long>(blockIdx.x) * width;
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += x[i] * x[i];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(0xffffffff, sum, lanes);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) sum += sums[warp];
  const float factor = rsqrtf((sum / width) + 1e-6F);
  for (int i = threadIdx.x; i < width; i += blockDim.x) y[i] = x[i] * factor * scale[i];
}
