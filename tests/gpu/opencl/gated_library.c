// Behaves as libOpenCL-pixel.so does: it exports none of OpenCL's functions, and hands them out
// only once it is enabled. Each "function" is the text of its name.

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static bool enabled = false;

// NOLINTBEGIN(readability-identifier-naming): these are the library's names.
void enableOpenCL(void) { enabled = true; }

void* loadOpenCLPointer(const char* name) {
  return enabled && strcmp(name, LACKS) != 0 ? (void*)name : NULL;
}
// NOLINTEND(readability-identifier-naming)
