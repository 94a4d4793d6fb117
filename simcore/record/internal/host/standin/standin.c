// The stand-in for the CUDA runtime. It sends each call's arguments to smfarm, and then does what
// smfarm asks, such as reading the program's memory, until it is told to return. It needs no CUDA
// header. smfarm writes calls.h, which defines the functions that one program imports.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef uint64_t word;

// These, the request and the command are as in channel.go.
enum { CHANNEL = 3, SHARED_MEMORY = 4 };
enum { RETURN, READ, READ_STRING, WRITE, MAP, PRINT, QUIT };
struct request { word function, thread, args[12]; };
struct command { word kind, address, size; };

enum { INITIALIZATION_ERROR = 3, MISSING_CONFIGURATION = 52 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static word threads;
static __thread word thread;
static int forked;

static void after_fork(void) {
	forked = 1;
	close(CHANNEL);
}

__attribute__((constructor)) static void start(void) {
	fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
	fcntl(SHARED_MEMORY, F_SETFD, FD_CLOEXEC);
	pthread_atfork(NULL, NULL, after_fork);
}

static void transfer(int sending, void *data, size_t size) {
	while (size > 0) {
		ssize_t n = sending ? write(CHANNEL, data, size) : read(CHANNEL, data, size);
		if (n > 0) {
			data = (char *)data + n;
			size -= n;
		} else if (n == 0 || errno != EINTR) {
			if (n < 0 && errno == EFAULT) { // the real runtime would crash on this pointer too
				fputs("smfarm: the program gave a CUDA call a bad pointer to host memory\n", stderr);
				raise(SIGSEGV);
			}
			_exit(1);
		}
	}
}

static void obey(struct command c) {
	void *address = (void *)c.address;
	char text[4096];
	word answer;
	switch (c.kind) {
	case READ_STRING:
		c.size = strlen(address);
		transfer(1, &c.size, sizeof c.size);
		// fall through
	case READ:
	case WRITE:
		transfer(c.kind != WRITE, address, c.size);
		break;
	case MAP:
		answer = mmap(address, c.size, PROT_READ | PROT_WRITE, MAP_SHARED, SHARED_MEMORY, c.address) == address;
		transfer(1, &answer, sizeof answer);
		break;
	case PRINT:
		for (size_t n; c.size > 0; c.size -= n) {
			n = c.size < sizeof text ? c.size : sizeof text;
			transfer(0, text, n);
			fwrite(text, 1, n, stdout);
		}
		fflush(stdout);
		break;
	case QUIT:
		fflush(stdout);
		_exit(1);
	}
}

static word call(struct request request) {
	struct command c;
	if (forked) {
		fputs("smfarm: a process that the program forked cannot use CUDA\n", stderr);
		return INITIALIZATION_ERROR;
	}
	pthread_mutex_lock(&lock);
	request.thread = thread ? thread : (thread = ++threads);
	transfer(1, &request, sizeof request);
	for (transfer(0, &c, sizeof c); c.kind != RETURN; transfer(0, &c, sizeof c))
		obey(c);
	pthread_mutex_unlock(&lock);
	return c.address;
}

#define CALL(number, ...) call((struct request){number, 0, {__VA_ARGS__}})

// On x86-64 and arm64 an integer or a pointer travels as one word, and a dim3 as two, so one
// signature serves nearly every function. Words beyond its real arguments are ignored.
#define FORWARD(number, name) \
	word name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l) { \
		return CALL(number, a, b, c, d, e, f, g, h, i, j, k, l); }

// The rest take or return a larger struct, call back into the program, or need nothing from smfarm.
typedef struct { word width, height, depth; } extent;
typedef struct { word address, pitch, width, height; } pitched;
typedef struct { int x, y, z, w, kind; } channels;
typedef struct { unsigned x, y, z; } dim3;

#define DEFINE_cudaMalloc3D(number, name) \
	word name(word out, extent e) { return CALL(number, out, e.width, e.height, e.depth); }
#define DEFINE_cudaMalloc3DArray(number, name) \
	word name(word out, word format, extent e, word flags) { return CALL(number, out, format, e.width, e.height, e.depth, flags); }
#define DEFINE_cudaMemset3D(number, name) \
	word name(pitched p, word value, extent e, word stream) { \
		return CALL(number, p.address, p.pitch, p.height, value, e.width, e.height, e.depth, stream); }
#define DEFINE_cudaMemset3DAsync DEFINE_cudaMemset3D
#define DEFINE_cudaCreateChannelDesc(number, name) \
	channels name(int x, int y, int z, int w, int kind) { return (channels){x, y, z, w, kind}; }

// All earlier work is done by now, so a callback can run at once.
#define DEFINE_cudaLaunchHostFunc(number, name) \
	word name(word stream, void (*f)(void *), void *data) { word e = CALL(number, stream); if (!e) f(data); return e; }
#define DEFINE_cudaStreamAddCallback(number, name) \
	word name(word stream, void (*f)(word, int, void *), void *data) { word e = CALL(number, stream); if (!e) f(stream, 0, data); return e; }

// calls.h defines this too. It returns the function of the driver with that name, if there is one here.
static void *entry_point(const char *name);

#define DEFINE_cudaGetDriverEntryPoint(number, name) \
	word name(const char *symbol, void **out, word flags, word result) { return CALL(number, (word)symbol, (word)(*out = entry_point(symbol)), result); }
#define DEFINE_cudaGetDriverEntryPointByVersion(number, name) \
	word name(const char *symbol, void **out, word version, word flags, word result) { \
		return CALL(number, (word)symbol, (word)(*out = entry_point(symbol)), result); }

// <<<...>>> pushes its values, evaluates the arguments, which may launch kernels too, and pops them.
enum { MAX_CONFIGURATIONS = 16 };
static __thread struct configuration { dim3 grid, block; word shared, stream; } configurations[MAX_CONFIGURATIONS];
static __thread int pushed;

#define DEFINE___cudaPushCallConfiguration(number, name) \
	int name(dim3 grid, dim3 block, word shared, word stream) { \
		if (pushed == MAX_CONFIGURATIONS) raise(SIGABRT); \
		configurations[pushed++] = (struct configuration){grid, block, shared, stream}; \
		return 0; }
#define DEFINE___cudaPopCallConfiguration(number, name) \
	int name(dim3 *grid, dim3 *block, word *shared, word *stream) { \
		if (pushed == 0) return MISSING_CONFIGURATION; \
		struct configuration c = configurations[--pushed]; \
		*grid = c.grid, *block = c.block, *shared = c.shared, *stream = c.stream; \
		return 0; }
#define DEFINE___cudaUnregisterFatBinary(number, name) void name(void) {}

#include "calls.h"
