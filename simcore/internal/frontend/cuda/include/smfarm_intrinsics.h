// CUDA's integer, warp, atomic and rounding intrinsics, each as the PTX that it stands for.
#pragma once

#define SMFARM_OP1(name, R, r, A, a, op) \
  SMFARM_DEVICE R name(A x) { R d; asm(op " %0, %1;" : "=" r(d) : a(x)); return d; }
#define SMFARM_OP2(name, T, t, op) \
  SMFARM_DEVICE T name(T x, T y) { T d; asm(op " %0, %1, %2;" : "=" t(d) : t(x), t(y)); return d; }
#define SMFARM_OP3(name, T, t, op) \
  SMFARM_DEVICE T name(T x, T y, T z) { T d; asm(op " %0, %1, %2, %3;" : "=" t(d) : t(x), t(y), t(z)); return d; }
#define SMFARM_CAST(name, R, A) \
  SMFARM_DEVICE R name(A x) { return __builtin_bit_cast(R, x); }

SMFARM_CAST(__float_as_int, int, float)
SMFARM_CAST(__float_as_uint, unsigned, float)
SMFARM_CAST(__int_as_float, float, int)
SMFARM_CAST(__uint_as_float, float, unsigned)
SMFARM_CAST(__double_as_longlong, long long, double)
SMFARM_CAST(__longlong_as_double, double, long long)

SMFARM_OP1(__popc, int, "r", unsigned, "r", "popc.b32")
SMFARM_OP1(__popcll, int, "r", unsigned long long, "l", "popc.b64")
SMFARM_OP1(__clz, int, "r", int, "r", "clz.b32")
SMFARM_OP1(__clzll, int, "r", long long, "l", "clz.b64")
SMFARM_OP1(__brev, unsigned, "r", unsigned, "r", "brev.b32")
SMFARM_OP1(__brevll, unsigned long long, "l", unsigned long long, "l", "brev.b64")
SMFARM_OP2(__mul24, int, "r", "mul24.lo.s32")
SMFARM_OP2(__umul24, unsigned, "r", "mul24.lo.u32")
SMFARM_OP2(__mulhi, int, "r", "mul.hi.s32")
SMFARM_OP2(__umulhi, unsigned, "r", "mul.hi.u32")
SMFARM_OP2(__mul64hi, long long, "l", "mul.hi.s64")
SMFARM_OP2(__umul64hi, unsigned long long, "l", "mul.hi.u64")
SMFARM_OP3(__byte_perm, unsigned, "r", "prmt.b32")
SMFARM_OP3(__funnelshift_l, unsigned, "r", "shf.l.wrap.b32")
SMFARM_OP3(__funnelshift_r, unsigned, "r", "shf.r.wrap.b32")
SMFARM_OP3(__sad, int, "r", "sad.s32")
SMFARM_OP3(__usad, unsigned, "r", "sad.u32")
SMFARM_OP3(__dp4a, int, "r", "dp4a.s32.s32")
SMFARM_OP3(__dp4a, unsigned, "r", "dp4a.u32.u32")
SMFARM_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
SMFARM_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }

#define SMFARM_ROUNDED(suffix, m)                                                          \
  SMFARM_OP2(__fadd_##suffix, float, "f", "add." m ".f32")                                 \
  SMFARM_OP2(__fsub_##suffix, float, "f", "sub." m ".f32")                                 \
  SMFARM_OP2(__fmul_##suffix, float, "f", "mul." m ".f32")                                 \
  SMFARM_OP2(__fdiv_##suffix, float, "f", "div." m ".f32")                                 \
  SMFARM_OP3(__fmaf_##suffix, float, "f", "fma." m ".f32")                                 \
  SMFARM_OP1(__frcp_##suffix, float, "f", float, "f", "rcp." m ".f32")                     \
  SMFARM_OP1(__fsqrt_##suffix, float, "f", float, "f", "sqrt." m ".f32")                   \
  SMFARM_OP2(__dadd_##suffix, double, "d", "add." m ".f64")                                \
  SMFARM_OP2(__dsub_##suffix, double, "d", "sub." m ".f64")                                \
  SMFARM_OP2(__dmul_##suffix, double, "d", "mul." m ".f64")                                \
  SMFARM_OP2(__ddiv_##suffix, double, "d", "div." m ".f64")                                \
  SMFARM_OP3(__fma_##suffix, double, "d", "fma." m ".f64")                                 \
  SMFARM_OP1(__dsqrt_##suffix, double, "d", double, "d", "sqrt." m ".f64")                 \
  SMFARM_OP1(__float2int_##suffix, int, "r", float, "f", "cvt." m "i.s32.f32")             \
  SMFARM_OP1(__float2uint_##suffix, unsigned, "r", float, "f", "cvt." m "i.u32.f32")       \
  SMFARM_OP1(__float2ll_##suffix, long long, "l", float, "f", "cvt." m "i.s64.f32")        \
  SMFARM_OP1(__double2int_##suffix, int, "r", double, "d", "cvt." m "i.s32.f64")           \
  SMFARM_OP1(__double2ll_##suffix, long long, "l", double, "d", "cvt." m "i.s64.f64")      \
  SMFARM_OP1(__double2float_##suffix, float, "f", double, "d", "cvt." m ".f32.f64")        \
  SMFARM_OP1(__int2float_##suffix, float, "f", int, "r", "cvt." m ".f32.s32")              \
  SMFARM_OP1(__uint2float_##suffix, float, "f", unsigned, "r", "cvt." m ".f32.u32")
SMFARM_ROUNDED(rn, "rn")
SMFARM_ROUNDED(rz, "rz")
SMFARM_ROUNDED(ru, "rp")
SMFARM_ROUNDED(rd, "rm")

SMFARM_DEVICE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
// Clang 14 moves loads of shared scalars across its own __syncthreads, but not across this.
SMFARM_DEVICE void smfarm_syncthreads() { asm volatile("bar.sync 0;" ::: "memory"); }
#define __syncthreads smfarm_syncthreads
SMFARM_DEVICE int __syncthreads_count(int p) { return __nvvm_bar0_popc(p); }
SMFARM_DEVICE int __syncthreads_and(int p) { return __nvvm_bar0_and(p); }
SMFARM_DEVICE int __syncthreads_or(int p) { return __nvvm_bar0_or(p); }
SMFARM_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
SMFARM_DEVICE void __threadfence() { __nvvm_membar_gl(); }
SMFARM_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
SMFARM_DEVICE void __trap() { asm volatile("trap;"); }
SMFARM_DEVICE void __nanosleep(unsigned ns) { asm volatile("nanosleep.u32 %0;" ::"r"(ns)); }
SMFARM_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
SMFARM_DEVICE size_t __cvta_generic_to_shared(const void *p) { return (size_t)(const void __attribute__((address_space(3))) *)p; }
SMFARM_DEVICE size_t __cvta_generic_to_global(const void *p) { return (size_t)(const void __attribute__((address_space(1))) *)p; }
template <class T> SMFARM_DEVICE T __ldg(const T *p) { return *p; }

SMFARM_DEVICE unsigned __activemask() { unsigned m; asm volatile("activemask.b32 %0;" : "=r"(m)); return m; }
SMFARM_DEVICE unsigned __ballot_sync(unsigned mask, int p) { return __nvvm_vote_ballot_sync(mask, p); }
SMFARM_DEVICE int __all_sync(unsigned mask, int p) { return __nvvm_vote_all_sync(mask, p); }
SMFARM_DEVICE int __any_sync(unsigned mask, int p) { return __nvvm_vote_any_sync(mask, p); }
SMFARM_DEVICE unsigned __match_any_sync(unsigned mask, unsigned v) { return __nvvm_match_any_sync_i32(mask, v); }

#define SMFARM_REDUCE(name, T, op)                                                   \
  SMFARM_DEVICE T __reduce_##name##_sync(unsigned mask, T v) {                       \
    asm volatile("redux.sync." #name op " %0, %0, %1;" : "+r"(v) : "r"(mask)); \
    return v;                                                                        \
  }
SMFARM_REDUCE(add, int, ".s32") SMFARM_REDUCE(add, unsigned, ".u32")
SMFARM_REDUCE(min, int, ".s32") SMFARM_REDUCE(min, unsigned, ".u32")
SMFARM_REDUCE(max, int, ".s32") SMFARM_REDUCE(max, unsigned, ".u32")
SMFARM_REDUCE(and, unsigned, ".b32") SMFARM_REDUCE(or, unsigned, ".b32") SMFARM_REDUCE(xor, unsigned, ".b32")

// A value of any type is shuffled one 32-bit word at a time.
#define SMFARM_SHUFFLE(name, mode, clamp)                                                                 \
  template <class T> SMFARM_DEVICE T name(unsigned mask, T v, int lane, int width = 32) {                 \
    int words[(sizeof(T) + 3) / 4] = {};                                                                  \
    __builtin_memcpy(words, &v, sizeof v);                                                                \
    for (int &w : words) w = __nvvm_shfl_sync_##mode##_i32(mask, w, lane, (32 - width) << 8 | clamp); \
    __builtin_memcpy(&v, words, sizeof v);                                                                \
    return v;                                                                                             \
  }
SMFARM_SHUFFLE(__shfl_sync, idx, 31)
SMFARM_SHUFFLE(__shfl_up_sync, up, 0)
SMFARM_SHUFFLE(__shfl_down_sync, down, 31)
SMFARM_SHUFFLE(__shfl_xor_sync, bfly, 31)

#define SMFARM_ATOMIC(name, T, builtin) \
  SMFARM_DEVICE T name(T *p, T v) { return builtin(p, v, __ATOMIC_RELAXED); }
#define SMFARM_ATOMICS(T)                          \
  SMFARM_ATOMIC(atomicAdd, T, __atomic_fetch_add)  \
  SMFARM_ATOMIC(atomicSub, T, __atomic_fetch_sub)  \
  SMFARM_ATOMIC(atomicMin, T, __atomic_fetch_min)  \
  SMFARM_ATOMIC(atomicMax, T, __atomic_fetch_max)  \
  SMFARM_ATOMIC(atomicAnd, T, __atomic_fetch_and)  \
  SMFARM_ATOMIC(atomicOr, T, __atomic_fetch_or)    \
  SMFARM_ATOMIC(atomicXor, T, __atomic_fetch_xor)  \
  SMFARM_ATOMIC(atomicExch, T, __atomic_exchange_n) \
  SMFARM_DEVICE T atomicCAS(T *p, T old, T v) { return __sync_val_compare_and_swap(p, old, v); }
SMFARM_ATOMICS(int)
SMFARM_ATOMICS(unsigned)
SMFARM_ATOMICS(long long)
SMFARM_ATOMICS(unsigned long long)
SMFARM_DEVICE float atomicAdd(float *p, float v) { return __nvvm_atom_add_gen_f(p, v); }
SMFARM_DEVICE double atomicAdd(double *p, double v) { return __nvvm_atom_add_gen_d(p, v); }
SMFARM_DEVICE float atomicExch(float *p, float v) { return __int_as_float(atomicExch((int *)p, __float_as_int(v))); }
SMFARM_DEVICE unsigned atomicInc(unsigned *p, unsigned v) { return __nvvm_atom_inc_gen_ui(p, v); }
SMFARM_DEVICE unsigned atomicDec(unsigned *p, unsigned v) { return __nvvm_atom_dec_gen_ui(p, v); }
