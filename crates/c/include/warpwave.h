/* warpwave: LLVM IR in, PTX or AMD code objects out. cbindgen makes this file from crates/c/src.
 *
 * A function that can fail gives NULL, or an error that the caller must free. Nothing keeps global state. Threads may
 * share any object through const pointers. What an object gives lives as long as it does. Freeing NULL does nothing,
 * and reading from it gives NULL or 0. */

#ifndef WARPWAVE_H
#define WARPWAVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Whose fault an error is. More kinds may be added.
typedef enum WarpwaveErrorKind {
  // There is no error.
  WARPWAVE_ERROR_KIND_NONE = 0,
  // The module, a library or the code to run is wrong, or needs something unsupported.
  WARPWAVE_ERROR_KIND_INPUT = 1,
  // The options, the launch or the call itself is wrong.
  WARPWAVE_ERROR_KIND_OPTIONS = 2,
  // The kernel did something that the hardware forbids or leaves undefined.
  WARPWAVE_ERROR_KIND_FAULT = 3,
  // A bug in warpwave.
  WARPWAVE_ERROR_KIND_INTERNAL = 4,
} WarpwaveErrorKind;

// Why a call failed.
typedef struct WarpwaveError WarpwaveError;

// How to compile. The defaults are llc's.
typedef struct WarpwaveOptions WarpwaveOptions;

// The result of a compilation.
typedef struct WarpwaveOutput WarpwaveOutput;

// Which kernel to run, and how.
typedef struct WarpwaveLaunch {
  // NULL for the only one.
  const char *kernel;
  // In blocks.
  uint32_t grid[3];
  // In threads.
  uint32_t block[3];
  // Of dynamic shared memory, for each block.
  uint32_t shared_bytes;
  // Makes a race in shared memory a fault.
  bool races;
  // The most instructions that one warp or wave may issue, or 0 for 100 million.
  uint64_t max_steps;
} WarpwaveLaunch;

// What a kernel gets for one of its parameters.
typedef struct WarpwaveArgument {
  void *bytes;
  size_t size;
  // If true, the kernel gets a pointer to a copy of the bytes, and what it changes there is copied back once it has
  // finished. If false, the bytes are a scalar or an aggregate.
  bool is_buffer;
} WarpwaveArgument;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The version of warpwave, such as "0.1.0".
const char *warpwave_version(void);

struct WarpwaveOptions *warpwave_options_new(void);

// Applies one flag of the command line, with its value in the same word: "-mcpu=gfx942", "-filetype=hsaco",
// "--optimize". A flag that is refused changes nothing.
struct WarpwaveError *warpwave_options_flag(struct WarpwaveOptions *options, const char *flag);

// Adds a copy of a library of text or bitcode, such as libdevice, from which a module takes the definitions that it
// lacks. `name` is for messages, and may be NULL.
struct WarpwaveError *warpwave_options_link(struct WarpwaveOptions *options,
                                            const char *name,
                                            const void *library,
                                            size_t size);

void warpwave_options_free(struct WarpwaveOptions *options);

// Compiles a module of text or bitcode. `name` is for messages, and may be NULL. `*output` becomes the result, which
// the caller must free, or NULL after an error.
struct WarpwaveError *warpwave_compile(const struct WarpwaveOptions *options,
                                       const char *name,
                                       const void *input,
                                       size_t size,
                                       struct WarpwaveOutput **output);

// The PTX, assembly or code object. A zero follows it, so text is a C string.
const char *warpwave_output_bytes(const struct WarpwaveOutput *output);

// How many bytes there are, without that zero.
size_t warpwave_output_size(const struct WarpwaveOutput *output);

// What each kernel uses, in the JSON of "--report=json". With that flag it has the stages' times too.
const char *warpwave_output_report(const struct WarpwaveOutput *output);

void warpwave_output_free(struct WarpwaveOutput *output);

// Whose fault it is.
enum WarpwaveErrorKind warpwave_error_kind(const struct WarpwaveError *error);

// The whole diagnostic: the place, the cause, and the line or instruction at fault.
const char *warpwave_error_text(const struct WarpwaveError *error);

// The line in the input's text, from 1, or 0 if there is none.
size_t warpwave_error_line(const struct WarpwaveError *error);

// The column in that line, from 1, or 0.
size_t warpwave_error_column(const struct WarpwaveError *error);

void warpwave_error_free(struct WarpwaveError *error);

// Runs a kernel of PTX or of a linked AMD code object, without a GPU. What it prints goes to standard output.
struct WarpwaveError *warpwave_run(const void *code,
                                   size_t size,
                                   const struct WarpwaveLaunch *launch,
                                   const struct WarpwaveArgument *arguments,
                                   size_t count);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WARPWAVE_H */
