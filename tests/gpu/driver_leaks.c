// The software drivers leak, so LeakSanitizer is told to ignore what they allocate. That Baton
// releases each of a driver's objects is counted by the failure_test.cc of each API.

#include <dlfcn.h>

// It can tell whose an allocation is only if the library is still loaded at exit.
__attribute__((constructor)) static void KeepLavapipeLoaded(void) {
  dlopen("libvulkan_lvp.so", RTLD_LAZY);
}

// NOLINTNEXTLINE(*-reserved-identifier,readability-identifier-naming): the sanitizer calls it.
const char* __lsan_default_suppressions(void) {
  return "leak:libLLVM\nleak:libpocl\nleak:libvulkan_lvp\nleak:libVkLayer\n";
}
