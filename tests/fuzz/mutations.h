#pragma once

#include "core/base/random.h"
#include "core/io/storage/zip.h"

namespace facefactor::fuzz {

/// Applies one mutation: a changed byte, a deletion, a repetition, or an edge-case token or number.
void mutateText(std::string& text, Random& random);

/// Mutates one manifest value, or an array's shape or values. The syntax usually stays valid.
void mutateMembers(ZipMembers& members, Random& random);

} // namespace facefactor::fuzz
