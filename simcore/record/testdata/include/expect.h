// Checks for the test programs, which end with status 99 at the first that fails.
#include <cstdio>
#include <cstdlib>

#define EXPECT(condition) do { if (!(condition)) { printf("%s:%d: not %s\n", __FILE__, __LINE__, #condition); exit(99); } } while (0)
#define OK(call) EXPECT((call) == cudaSuccess)
