import a_module_that_only_the_host_code_needs
import triton
import triton.language as tl


@triton.jit
def rectify(x):
    return tl.maximum(x, 0)


@triton.autotune(configs=a_module_that_only_the_host_code_needs.configs(), key=["K"])
@triton.jit
def matmul(a, b, c, M, N, K, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr, BLOCK_K: tl.constexpr, RELU: tl.constexpr = False):
    """c = a @ b.T, where b is a descriptor, or else a pointer from which one is made."""
    if not isinstance(b, tl.tensor_descriptor):
        b = tl.make_tensor_descriptor(b, [N, K], [K, 1], [BLOCK_N, BLOCK_K])
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    left = tl.program_id(1) * BLOCK_N
    sums = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for k in range(0, K, BLOCK_K):
        ks = k + tl.arange(0, BLOCK_K)[None, :]
        sums = tl.dot(tl.load(a + rows * K + ks, (rows < M) & (ks < K), 0.0), b.load([left, k]).T, sums)
    if RELU:
        sums = rectify(sums)
    columns = left + tl.arange(0, BLOCK_N)[None, :]
    tl.store(c + rows * N + columns, sums, (rows < M) & (columns < N))


@triton.jit
def scale(x, y, n, stride, factor, bias=0.25, BLOCK: tl.constexpr = 128):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + i, tl.load(x + i * stride, i < n) * factor + bias, i < n)


a_module_that_only_the_host_code_needs.run(matmul, scale)
