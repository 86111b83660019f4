#include "tests/support/video_clip.h"

#include <QBuffer>
#include <QFile>
#include <QPainter>
#include <QtEndian>

#include <cmath>
#include <stdexcept>

namespace facefactor::test {
namespace {

/// Each value as 32 bits, little-endian.
QByteArray encodeRiffWords(std::initializer_list<qsizetype> values) {
    QByteArray bytes;
    for (const qsizetype value : values) {
        bytes.append(4, '\0');
        qToLittleEndian(static_cast<quint32>(value), bytes.end() - 4);
    }
    return bytes;
}

QByteArray makeRiffChunk(const char* id, const QByteArray& data) {
    return id + encodeRiffWords({data.size()}) + data + QByteArray(data.size() % 2, '\0');
}

} // namespace

void writeVideoClip(const QString& path, int frameCount, int framesPerSecond,
                    const std::function<QImage(int)>& renderFrame, int jpegQuality) {
    constexpr int hasIndexFlag = 0x10;
    constexpr int keyFrameFlag = 0x10;
    constexpr int planesAndBitCount = 0x0018'0001;
    QByteArray frames = "movi";
    QByteArray index;
    QSize size;
    for (int i = 0; i < frameCount; ++i) {
        const QImage image = renderFrame(i);
        size = image.size();
        QBuffer jpeg;
        image.save(&jpeg, "JPEG", jpegQuality);
        index += "00dc" + encodeRiffWords({keyFrameFlag, frames.size(), jpeg.data().size()});
        frames += makeRiffChunk("00dc", jpeg.data());
    }
    const QByteArray mainHeader = encodeRiffWords({1'000'000 / framesPerSecond, 0, 0, hasIndexFlag, frameCount, 0, 1, 0,
                                                   size.width(), size.height(), 0, 0, 0, 0});
    const QByteArray streamHeader =
        "vidsMJPG" + encodeRiffWords({0, 0, 0, 1, framesPerSecond, 0, frameCount, 0, 0, 0, 0, 0});
    const QByteArray streamFormat = encodeRiffWords({40, size.width(), size.height(), planesAndBitCount}) + "MJPG" +
                                    encodeRiffWords({0, 0, 0, 0, 0});
    const QByteArray stream = "strl" + makeRiffChunk("strh", streamHeader) + makeRiffChunk("strf", streamFormat);
    const QByteArray headers = "hdrl" + makeRiffChunk("avih", mainHeader) + makeRiffChunk("LIST", stream);
    const QByteArray bytes = makeRiffChunk("RIFF", "AVI " + makeRiffChunk("LIST", headers) +
                                                       makeRiffChunk("LIST", frames) + makeRiffChunk("idx1", index));
    if (QFile file(path); !file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size())
        throw std::runtime_error("cannot write " + path.toStdString());
}

QImage renderMovingPortraits(const QList<QImage>& portraits, int frameIndex) {
    QImage frame(1280, 720, QImage::Format_RGB32);
    frame.fill(QColor(110, 120, 130));
    QPainter painter(&frame);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    for (int i = 0; i < portraits.size(); ++i) {
        const double phase = frameIndex / 10.0 + i;
        QRectF target({}, QSizeF(portraits[i].size()).scaled(320, 320, Qt::KeepAspectRatio));
        target.moveCenter({});
        painter.setTransform(QTransform()
                                 .translate(220 + 420 * i + 40 * std::sin(phase), 360 + 60 * std::cos(phase))
                                 .rotate(6 * std::sin(phase / 2)));
        painter.drawImage(target, portraits[i]);
    }
    return frame;
}

} // namespace facefactor::test
