// Prints every bit of results that depend on precision, rounding mode and the processor.
#include <fenv.h>
#include <math.h>
#include <xmmintrin.h>

#include "program.h"

FUNCTION void print_results(double x) {
  feclearexcept(FE_ALL_EXCEPT);
  printf("%a %a %a %a ", 1 / x, sin(x), exp(x), fma(x, x, -1));
  printf("%La %La ", 1 / (long double)x, logl(x));
  printf("%a %a ", _mm_cvtss_f32(_mm_rsqrt_ss(_mm_set_ss((float)x))), x * 1e-310);
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
}

int main(void) {
  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int i = 0; i < 40; ++i) {
    fesetround(modes[i % 4]);
    _MM_SET_FLUSH_ZERO_MODE(i < 20 ? _MM_FLUSH_ZERO_OFF : _MM_FLUSH_ZERO_ON);
    print_results(0.1 + i);
  }
}
