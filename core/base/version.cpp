#include "core/base/version.h"

#include "code_fingerprint.h"

namespace facefactor {

const char* getVersion() {
    return FACEFACTOR_VERSION;
}

const char* getCodeFingerprint() {
    return FACEFACTOR_CODE_FINGERPRINT;
}

} // namespace facefactor
