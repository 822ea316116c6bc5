// Compiles a saxpy kernel through libwarpwave, runs it on the simulator and checks the values.
// Usage: saxpy FILE.ll FLAG...

#include <stdio.h>
#include <stdlib.h>
#include <warpwave.h>

enum { COUNT = 100 };

// Prints and frees an error.
static bool failed(WarpwaveError *error) {
  if (!error) return false;
  fprintf(stderr, "%s\n", warpwave_error_text(error));
  warpwave_error_free(error);
  return true;
}

static WarpwaveOutput *compile(const char *path, char **flags) {
  static char ir[1 << 16];
  FILE *file = fopen(path, "rb");
  if (!file) return perror(path), NULL;
  size_t size = fread(ir, 1, sizeof ir, file);
  fclose(file);

  WarpwaveOptions *options = warpwave_options_new();
  WarpwaveOutput *output = NULL;
  while (*flags && !failed(warpwave_options_flag(options, *flags))) flags++;
  if (!*flags) failed(warpwave_compile(options, path, ir, size, &output));
  warpwave_options_free(options);
  return output;
}

static bool computes_saxpy(const WarpwaveOutput *code) {
  int32_t count = COUNT;
  float a = 2, x[COUNT], y[COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = i, y[i] = 1;

  WarpwaveLaunch launch = {.grid = {2, 1, 1}, .block = {64, 1, 1}};
  WarpwaveArgument arguments[] = {
      {&count, sizeof count, false}, {&a, sizeof a, false}, {x, sizeof x, true}, {y, sizeof y, true}};
  if (failed(warpwave_run(warpwave_output_bytes(code), warpwave_output_size(code), &launch, arguments, 4))) return false;
  for (int i = 0; i < COUNT; i++) {
    if (y[i] != 2 * i + 1) return fprintf(stderr, "y[%d] is %g\n", i, y[i]), false;
  }
  return true;
}

int main(int argc, char **argv) {
  WarpwaveOutput *code = argc > 1 ? compile(argv[1], argv + 2) : NULL;
  bool is_right = code && computes_saxpy(code);
  if (is_right) printf("warpwave %s: %s\n", warpwave_version(), warpwave_output_report(code));
  warpwave_output_free(code);
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
