#include "engine/cpu_identity.h"

#include <cpuid.h>
#include <sys/auxv.h>

#include <array>
#include <cstring>
#include <string_view>

#include "engine/runtime/failure.h"
#include "engine/runtime/session.h"

namespace callscope::engine {
namespace {

using shared::CpuLevel;

struct Leaf {
  std::uint32_t eax = 0;
  std::uint32_t ebx = 0;
  std::uint32_t ecx = 0;
  std::uint32_t edx = 0;
};

constexpr std::uint32_t kExtended = 0x8000'0000;

Leaf real_leaf(std::uint32_t number, std::uint32_t subleaf) {
  Leaf leaf;
  __cpuid_count(number, subleaf, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
  return leaf;
}

// The features of a psABI level, by the register that reports them.
struct Features {
  std::uint32_t basic_ecx = 0;
  std::uint32_t structured_ebx = 0;
  std::uint32_t extended_ecx = 0;
};

Features features_of(CpuLevel level) {
  Features features;
  if (level >= CpuLevel::kV2) {
    features.basic_ecx |=
        bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B;
    features.extended_ecx |= bit_LAHF_LM;
  }
  if (level >= CpuLevel::kV3) {
    features.basic_ecx |= bit_AVX | bit_F16C | bit_FMA | bit_MOVBE | bit_XSAVE | bit_OSXSAVE;
    features.structured_ebx |= bit_AVX2 | bit_BMI | bit_BMI2;
    features.extended_ecx |= bit_LZCNT;
  }
  if (level >= CpuLevel::kV4) {
    features.structured_ebx |=
        bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL;
  }
  return features;
}

Leaf cache_leaf(std::uint32_t index) {
  struct Cache {
    std::uint32_t type;
    std::uint32_t level;
    std::uint32_t ways;
    std::uint32_t sets;
  };
  constexpr std::array<Cache, 4> kCaches{
      {{1, 1, 8, 64}, {2, 1, 8, 64}, {3, 2, 8, 512}, {3, 3, 16, 8192}}};
  if (index >= kCaches.size()) return {};
  const Cache& cache = kCaches[index];
  return {cache.type | cache.level << 5 | 1U << 8, (cache.ways - 1) << 22 | 63, cache.sets - 1, 0};
}

// No level has these, yet Valgrind shows them, and checksums and ciphers are far shorter with them.
std::uint32_t valgrind_extras() {
  if (settings().persona == shared::Persona::kCallscope) return 0;
  static const std::uint32_t kExtras = real_leaf(1, 0).ecx & (bit_PCLMUL | bit_AES | bit_RDRND);
  return kExtras;
}

// Libraries also choose routines by vendor, model and cache size, so a level fixes those too.
Leaf fixed_leaf(CpuLevel level, std::uint32_t number, std::uint32_t subleaf) {
  constexpr std::uint32_t kHaswell = 0x306c3;
  constexpr std::uint32_t kBaselineEdx = 0x078b'fbff;  // Up to SSE2.
  constexpr std::uint32_t kLongModeEdx = 0x2810'0800;  // syscall, NX, rdtscp and long mode.
  constexpr std::uint32_t kFastStrings = 1U << 9;
  const Features features = features_of(level);
  switch (number) {
    case 0:
      return {0xd, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx};
    case 1:
      return {kHaswell, 0x0001'0800, features.basic_ecx | valgrind_extras(), kBaselineEdx};
    case 2:
      return {0xff01, 0, 0, 0};  // "See leaf 4."
    case 4:
      return cache_leaf(subleaf);
    case 7:
      return {0,
              subleaf == 0 && level >= CpuLevel::kV3 ? features.structured_ebx | kFastStrings : 0,
              0, 0};
    case 0xb:  // One thread on one core.
      return {0, subleaf < 2 ? 1U : 0U, subleaf | (subleaf < 2 ? (subleaf + 1) << 8 : 0), 0};
    case 0xd:  // The layout of `xsave` must stay true.
      return subleaf == 1 ? Leaf{} : real_leaf(number, subleaf);
    case kExtended:
      return {kExtended + 8, 0, 0, 0};
    case kExtended + 1:
      return {0, 0, features.extended_ecx, kLongModeEdx};
    case kExtended + 2:
    case kExtended + 3:
    case kExtended + 4: {
      constexpr std::array<char, 3 * sizeof(Leaf)> kBrand{"callscope virtual processor"};
      std::array<std::uint32_t, 4> words{};
      std::memcpy(words.data(), &kBrand[(number - kExtended - 2) * sizeof(Leaf)], sizeof words);
      return {words[0], words[1], words[2], words[3]};
    }
    case kExtended + 6:
      return {0, 0, 0x0100'6040, 0};
    case kExtended + 8:
      return {0x3027, 0, 0, 0};
    default:
      return {};
  }
}

// All that the processor has, less transactions and the extensions that Zydis 4.0 cannot decode.
Leaf native_leaf(std::uint32_t number, std::uint32_t subleaf) {
  constexpr std::uint32_t kTransactions = 1U << 4 | 1U << 11;
  constexpr std::uint32_t kDecodable = 1U << 4 | 1U << 5 | 7U << 10;  // VNNI, BF16, fast strings.
  Leaf leaf = real_leaf(number, subleaf);
  if (number == 7 && subleaf == 0) leaf.ebx &= ~kTransactions;
  if (settings().is_repeatable && number == 1) leaf.ecx &= ~bit_RDRND;
  if (settings().is_repeatable && number == 7 && subleaf == 0) leaf.ebx &= ~bit_RDSEED;
  // Which processor runs the thread, which changes from run to run.
  if (settings().is_repeatable && number == 1) leaf.ebx &= 0x00ff'ffff;
  if (number == 7 && subleaf == 1) leaf = {leaf.eax & kDecodable, 0, 0, 0};
  return leaf;
}

}  // namespace

void check_processor() {
  constexpr unsigned long kUserFsgsbase = 2;
  if ((getauxval(AT_HWCAP2) & kUserFsgsbase) == 0) {
    fail("counting needs Linux 5.9 or later on a processor with FSGSBASE");
  }
  if (settings().cpu_level == CpuLevel::kNative) return;
  const Features wanted = features_of(settings().cpu_level);
  if ((wanted.basic_ecx & ~real_leaf(1, 0).ecx) != 0 ||
      (wanted.structured_ebx & ~real_leaf(7, 0).ebx) != 0) {
    fail("this processor lacks features of the level given with --cpu; choose a lower one");
  }
}

void answer_cpuid(Thread& thread) {
  const auto number = static_cast<std::uint32_t>(thread[kRax]);
  const auto subleaf = static_cast<std::uint32_t>(thread[kRcx]);
  const CpuLevel level = settings().cpu_level;
  const Leaf leaf = level == CpuLevel::kNative ? native_leaf(number, subleaf)
                                               : fixed_leaf(level, number, subleaf);
  thread[kRax] = leaf.eax;
  thread[kRbx] = leaf.ebx;
  thread[kRcx] = leaf.ecx;
  thread[kRdx] = leaf.edx;
}

}  // namespace callscope::engine
