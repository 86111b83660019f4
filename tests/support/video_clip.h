#pragma once

#include <QImage>

#include <functional>

namespace facefactor::test {

/// Writes a Motion JPEG AVI file whose frames are `renderFrame(index)`, all of one size. Throws if it cannot.
void writeVideoClip(const QString& path, int frameCount, int framesPerSecond,
                    const std::function<QImage(int)>& renderFrame, int jpegQuality = 85);

/// A 1280 x 720 frame with up to three `portraits` side by side, each of which moves and tilts with `frameIndex`. A
/// null portrait leaves its position empty.
QImage renderMovingPortraits(const QList<QImage>& portraits, int frameIndex);

} // namespace facefactor::test
