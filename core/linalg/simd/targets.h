#pragma once

// Each file that Highway compiles once per instruction set includes this first. Those files store vectors in arrays,
// which rules out the scalable targets.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
