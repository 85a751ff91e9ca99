#include "kernels/micro/microkernels.h"
#include "kernels/micro/tables.h"

namespace baton::micro {
namespace {

#if defined(__x86_64__)
bool HasAvx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

bool HasAvx512() {
  return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}

bool HasAvx512Vnni() { return HasAvx512() && __builtin_cpu_supports("avx512vnni"); }
#endif

bool Always() { return true; }

constexpr KernelSet kSets[] = {
#if defined(__x86_64__)
    {"avx512vnni", HasAvx512Vnni, kAvx512Vector, kAvx512FloatGemm, kAvx512VnniByteGemm,
     kAvx512ShortGemm},
    {"avx512", HasAvx512, kAvx512Vector, kAvx512FloatGemm, kAvx512ByteGemm, kAvx512ShortGemm},
    {"avx2", HasAvx2, kAvx2Vector, kAvx2FloatGemm, kAvx2ByteGemm, kAvx2ShortGemm},
#endif
    {"portable", Always, kPortableVector, kPortableFloatGemm, kPortableByteGemm,
     kPortableShortGemm},
};

}  // namespace

std::span<const KernelSet> KernelSets() { return kSets; }

}  // namespace baton::micro
