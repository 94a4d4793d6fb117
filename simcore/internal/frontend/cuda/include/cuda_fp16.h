// Half precision: conversions and the basic arithmetic.
#pragma once

struct __half {
  unsigned short bits;
  __half() = default;
  __device__ __half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  __device__ operator float() const { float x; asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits)); return x; }
};
struct __align__(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;

SMFARM_DEVICE half __float2half(float x) { return x; }
SMFARM_DEVICE half __float2half_rn(float x) { return x; }
SMFARM_DEVICE float __half2float(half x) { return x; }
SMFARM_DEVICE half2 __floats2half2_rn(float x, float y) { return {x, y}; }
SMFARM_DEVICE half2 __float2half2_rn(float x) { return {x, x}; }
SMFARM_DEVICE float2 __half22float2(half2 v) { return {v.x, v.y}; }
SMFARM_DEVICE float __low2float(half2 v) { return v.x; }
SMFARM_DEVICE float __high2float(half2 v) { return v.y; }
SMFARM_CAST(__half_as_ushort, unsigned short, half)
SMFARM_CAST(__ushort_as_half, half, unsigned short)

#define SMFARM_HALF_OP(T, Bits, t, type, name, sign, op)                                                       \
  SMFARM_DEVICE T name(T a, T b) {                                                                             \
    Bits d;                                                                                                    \
    asm(op type " %0, %1, %2;" : "=" t(d) : t(__builtin_bit_cast(Bits, a)), t(__builtin_bit_cast(Bits, b))); \
    return __builtin_bit_cast(T, d);                                                                           \
  }                                                                                                            \
  SMFARM_DEVICE T operator sign(T a, T b) { return name(a, b); }                                               \
  SMFARM_DEVICE T &operator sign##=(T &a, T b) { return a = name(a, b); }
#define SMFARM_HALF_OPS(T, Bits, t, type, suffix)                                                        \
  SMFARM_HALF_OP(T, Bits, t, type, __hadd##suffix, +, "add")                                             \
  SMFARM_HALF_OP(T, Bits, t, type, __hsub##suffix, -, "sub")                                             \
  SMFARM_HALF_OP(T, Bits, t, type, __hmul##suffix, *, "mul")                                             \
  SMFARM_DEVICE T __hfma##suffix(T a, T b, T c) {                                                        \
    Bits d;                                                                                              \
    asm("fma.rn" type " %0, %1, %2, %3;" : "=" t(d)                                                      \
        : t(__builtin_bit_cast(Bits, a)), t(__builtin_bit_cast(Bits, b)), t(__builtin_bit_cast(Bits, c))); \
    return __builtin_bit_cast(T, d);                                                                     \
  }
SMFARM_HALF_OPS(half, unsigned short, "h", ".f16", )
SMFARM_HALF_OPS(half2, unsigned, "r", ".f16x2", 2)
