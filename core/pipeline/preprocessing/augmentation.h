#pragma once

#include "core/data/corruption.h"

namespace facefactor {

/// Gallery augmentation by "mirror", "shift" and noises. The versions are the Cartesian product of the three.
class Augmentation {
public:
    Augmentation() = default;
    /// Throws an Error for `field::augment`.
    explicit Augmentation(const Strings& names);

    /// The number of versions of each image, including the original.
    [[nodiscard]] int getVersionCount() const;
    /// Version `index` of an extracted face; version 0 is the original.
    [[nodiscard]] Image makeVersion(const Image& face, int index, const Random& random) const;
    [[nodiscard]] bool hasMirror() const { return hasMirror_; }
    [[nodiscard]] bool hasShift() const { return hasShift_; }
    [[nodiscard]] const std::vector<CorruptionSpec>& getNoises() const { return noises_; }

private:
    bool hasMirror_ = false;
    bool hasShift_ = false;
    std::vector<CorruptionSpec> noises_;
};

} // namespace facefactor
