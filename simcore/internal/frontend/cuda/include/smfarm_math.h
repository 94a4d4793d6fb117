// The common part of the math library. NVIDIA's (libdevice) comes only with the toolkit,
// so these are shorter: the fp32 functions use the special-function unit, and the fp64
// ones are series without the special cases for infinities and huge arguments.
#pragma once

// SMFARM_PAIR1 defines name##f for float and name for double from one expression.
#define SMFARM_PAIR1(name, body)                                        \
  SMFARM_DEVICE float name##f(float x) { typedef float T; return T(body); } \
  SMFARM_DEVICE double name(double x) { typedef double T; return T(body); }
#define SMFARM_BUILTIN1(name)                                         \
  SMFARM_DEVICE float name##f(float x) { return __builtin_##name##f(x); } \
  SMFARM_DEVICE float name(float x) { return __builtin_##name##f(x); }    \
  SMFARM_DEVICE double name(double x) { return __builtin_##name(x); }
#define SMFARM_BUILTIN2(name)                                                     \
  SMFARM_DEVICE float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
  SMFARM_DEVICE double name(double x, double y) { return __builtin_##name(x, y); }
SMFARM_BUILTIN1(sqrt) SMFARM_BUILTIN1(fabs) SMFARM_BUILTIN1(floor) SMFARM_BUILTIN1(ceil)
SMFARM_BUILTIN1(trunc) SMFARM_BUILTIN1(rint) SMFARM_BUILTIN1(nearbyint) SMFARM_BUILTIN1(round)
SMFARM_BUILTIN2(fmin) SMFARM_BUILTIN2(fmax) SMFARM_BUILTIN2(copysign) SMFARM_BUILTIN2(fmod)
SMFARM_DEVICE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
SMFARM_DEVICE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
SMFARM_DEVICE int abs(int x) { return x < 0 ? -x : x; }
SMFARM_DEVICE long long llabs(long long x) { return x < 0 ? -x : x; }
SMFARM_DEVICE float abs(float x) { return fabsf(x); }
SMFARM_DEVICE double abs(double x) { return fabs(x); }
#define SMFARM_CLASS(name) \
  SMFARM_DEVICE bool name(float x) { return __builtin_##name(x); } \
  SMFARM_DEVICE bool name(double x) { return __builtin_##name(x); }
SMFARM_CLASS(isnan) SMFARM_CLASS(isinf) SMFARM_CLASS(isfinite)
template <class A, class B> SMFARM_BOTH auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B> SMFARM_BOTH auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }

SMFARM_OP1(exp2f, float, "f", float, "f", "ex2.approx.f32")
SMFARM_OP1(__log2f, float, "f", float, "f", "lg2.approx.f32")
SMFARM_OP1(__sinf, float, "f", float, "f", "sin.approx.f32")
SMFARM_OP1(__cosf, float, "f", float, "f", "cos.approx.f32")
SMFARM_OP1(rsqrtf, float, "f", float, "f", "rsqrt.approx.f32")
SMFARM_OP1(rsqrt, double, "d", double, "d", "rsqrt.approx.f64")
SMFARM_OP1(__saturatef, float, "f", float, "f", "cvt.sat.f32.f32")
SMFARM_OP2(__fdividef, float, "f", "div.approx.f32")
SMFARM_DEVICE float __expf(float x) { return exp2f(x * 1.44269504f); }
SMFARM_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
SMFARM_DEVICE float __powf(float x, float y) { return exp2f(y * __log2f(x)); }
SMFARM_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
SMFARM_DEVICE void __sincosf(float x, float *s, float *c) { *s = __sinf(x), *c = __cosf(x); }

namespace smfarm {
constexpr double pi = 3.14159265358979323846, ln2 = 0.69314718055994530942;

SMFARM_DEVICE float exp(float x) { return __expf(x); }
SMFARM_DEVICE double exp(double x) {
  if (x < -708) return 0;
  if (x > 709) return __builtin_inf();
  double n = rint(x / ln2), r = fma(n, -ln2, x), sum = 1;
#pragma unroll
  for (int i = 13; i > 0; i--) sum = fma(sum, r * (1.0 / i), 1.0);
  return sum * __longlong_as_double((long long)(n + 1023) << 52);
}

SMFARM_DEVICE float log(float x) { return __logf(x); }
SMFARM_DEVICE double log(double x) {
  if (!(x > 0)) return x == 0 ? -__builtin_inf() : __builtin_nan("");
  long long bits = __double_as_longlong(x), e = (bits - __double_as_longlong(0.70710678118654752)) >> 52;
  double m = __longlong_as_double(bits - (e << 52)), s = (m - 1) / (m + 1), sum = 0;
#pragma unroll
  for (int i = 21; i > 0; i -= 2) sum = fma(sum, s * s, 2.0 / i);
  return fma((double)e, ln2, s * sum);
}

SMFARM_DEVICE float wrap(float x) {
  float turns = rintf(x * 0.159154943f);
  return fmaf(turns, 1.74845553e-7f, fmaf(turns, -6.28318548f, x));
}
// sine is sin(x + shift*pi), for a shift of 0 or a half.
SMFARM_DEVICE double sine(double x, double shift) {
  double n = rint(x / pi + shift), r = fma(n - shift, -1.2246467991473532e-16, fma(n - shift, -pi, x)), sum = 1;
#pragma unroll
  for (int i = 20; i > 0; i -= 2) sum = fma(sum, r * r * (-1.0 / (i * (i + 1))), 1.0);
  return (long long)n & 1 ? -r * sum : r * sum;
}
SMFARM_DEVICE float sin(float x) { return __sinf(wrap(x)); }
SMFARM_DEVICE float cos(float x) { return __cosf(wrap(x)); }
SMFARM_DEVICE double sin(double x) { return sine(x, 0); }
SMFARM_DEVICE double cos(double x) { return sine(x, 0.5); }

// The angle is halved three times, so that the series is short.
template <class T> SMFARM_DEVICE T atan2(T y, T x) {
  if (y == 0) return x < 0 ? T(pi) : 0;
  T t = fabs(y) / (fabs(x) + sqrt(x * x + y * y)), sum = 0;
  t /= 1 + sqrt(1 + t * t);
  t /= 1 + sqrt(1 + t * t);
#pragma unroll
  for (int i = sizeof(T) == 4 ? 9 : 21; i > 0; i -= 2) sum = T(8.0 / i) - sum * t * t;
  T angle = x < 0 ? T(pi) - t * sum : t * sum;
  return y < 0 ? -angle : angle;
}

template <class T> SMFARM_DEVICE T pow(T x, T y) {
  if (y == 0) return 1;
  T magnitude = exp(y * log(y == trunc(y) ? fabs(x) : x));
  return x < 0 && (long long)y & 1 ? -magnitude : magnitude;
}

template <class T> SMFARM_DEVICE T erf(T x) {
  if (fabs(x) > (sizeof(T) == 4 ? 4 : 6)) return x < 0 ? -1 : 1;
  T term = x, sum = x;
  for (int i = 3; sum + term != sum && i < 400; i += 2) sum += term *= 2 * x * x / i;
  return T(1.12837916709551257) * exp(-x * x) * sum;
}
} // namespace smfarm

SMFARM_PAIR1(exp, smfarm::exp(x))
SMFARM_PAIR1(exp10, smfarm::exp(x * T(2.30258509299404568)))
SMFARM_PAIR1(expm1, fabs(x) < T(1e-3) ? x + x * x * (T(0.5) + x / 6) : smfarm::exp(x) - 1)
SMFARM_PAIR1(log, smfarm::log(x))
SMFARM_PAIR1(log2, smfarm::log(x) * T(1 / smfarm::ln2))
SMFARM_PAIR1(log10, smfarm::log(x) * T(0.43429448190325183))
SMFARM_PAIR1(log1p, fabs(x) < T(1e-3) ? x - x * x * (T(0.5) - x / 3) : smfarm::log(1 + x))
SMFARM_PAIR1(sin, smfarm::sin(x))
SMFARM_PAIR1(cos, smfarm::cos(x))
SMFARM_PAIR1(tan, smfarm::sin(x) / smfarm::cos(x))
SMFARM_PAIR1(atan, smfarm::atan2(x, T(1)))
SMFARM_PAIR1(asin, smfarm::atan2(x, sqrt(1 - x * x)))
SMFARM_PAIR1(acos, smfarm::atan2(sqrt(1 - x * x), x))
SMFARM_PAIR1(sinh, (smfarm::exp(x) - smfarm::exp(-x)) / 2)
SMFARM_PAIR1(cosh, (smfarm::exp(x) + smfarm::exp(-x)) / 2)
SMFARM_PAIR1(tanh, 1 - 2 / (smfarm::exp(2 * x) + 1))
SMFARM_PAIR1(cbrt, (x < 0 ? -1 : 1) * smfarm::pow(fabs(x), T(1.0 / 3)))
SMFARM_PAIR1(erf, smfarm::erf(x))
SMFARM_PAIR1(erfc, 1 - smfarm::erf(x))
SMFARM_DEVICE double exp2(double x) { return smfarm::exp(x * smfarm::ln2); }
SMFARM_DEVICE float exp(float x) { return expf(x); }
SMFARM_DEVICE float log(float x) { return logf(x); }
SMFARM_DEVICE float sin(float x) { return sinf(x); }
SMFARM_DEVICE float cos(float x) { return cosf(x); }
SMFARM_DEVICE float powf(float x, float y) { return smfarm::pow(x, y); }
SMFARM_DEVICE double pow(double x, double y) { return smfarm::pow(x, y); }
SMFARM_DEVICE float atan2f(float y, float x) { return smfarm::atan2(y, x); }
SMFARM_DEVICE double atan2(double y, double x) { return smfarm::atan2(y, x); }
SMFARM_DEVICE float hypotf(float x, float y) { return sqrtf(x * x + y * y); }
SMFARM_DEVICE double hypot(double x, double y) { return sqrt(x * x + y * y); }
SMFARM_DEVICE void sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }
SMFARM_DEVICE void sincos(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
