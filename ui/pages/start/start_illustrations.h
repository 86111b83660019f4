#pragma once

#include <QImage>

namespace facefactor {

/// The pictures of the start page. All have the same size, and are drawn from the synthetic demo faces.
struct StartIllustrations {
    /// A face in three states, from a few parts to the whole.
    QImage reconstruction;
    /// A grid of faces.
    QImage dataset;
    /// Three faces with boxes and names.
    QImage identification;
};

StartIllustrations renderStartIllustrations();

} // namespace facefactor
