// Each person is a height map (relief) with an albedo and a normal at every point. Each image renders the relief in a
// random pose, with eyes and mouth painted for a random expression, under a random light. Face coordinates: x from -1
// to 1 across the frame, y downward, origin on the bridge of the nose.
#include "core/data/demo_faces.h"

#include "core/base/parallel.h"
#include "core/base/random.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace facefactor {
namespace {

// Face coordinates: x from -1 to 1 across the frame, y downwards, the origin on the bridge of the nose.
constexpr float frameHalfHeight = 1.25F;
constexpr float reliefStep = 0.025F;
constexpr int reliefWidth = 101;
constexpr int reliefHeight = 121;
constexpr float reliefLeft = -1.25F;
constexpr float reliefTop = -1.5F;

float computeSquare(float x) {
    return x * x;
}

float interpolate(float from, float to, float fraction) {
    return from + (to - from) * fraction;
}

/// A smoothstep of the signed `distance`: 1 below -`softness`, 0 above +`softness`.
float computeCoverage(float distance, float softness) {
    const float t = std::clamp(0.5F - distance / (2 * softness), 0.0F, 1.0F);
    return t * t * (3 - 2 * t);
}

/// A smooth bump of height 1 that is zero outside the ellipse with these radii.
float computeBump(float x, float y, float radiusX, float radiusY) {
    return computeSquare(std::max(0.0F, 1 - computeSquare(x / radiusX) - computeSquare(y / radiusY)));
}

struct FaceShape {
    Random random;
    float skin = random.uniform(0.56F, 0.82F);
    float hair = random.uniform() < 0.25F ? random.uniform(0.36F, 0.55F) : random.uniform(0.1F, 0.28F);
    float shirt = random.uniform(0.2F, 0.6F);
    float halfWidth = random.uniform(0.62F, 0.73F);
    float chin = random.uniform(0.88F, 1.02F);
    float jawTaper = random.uniform(0.08F, 0.26F);
    float hairline = random.uniform(-0.76F, -0.52F);
    float parting = random.uniform(-0.4F, 0.4F);
    float fringe = random.uniform(0.0F, 0.3F);
    float hairVolume = random.uniform(0.06F, 0.17F);
    bool hasLongHair = random.uniform() < 0.4F;
    float hairEnd = hasLongHair ? random.uniform(0.55F, 1.2F) : random.uniform(-0.2F, -0.05F);
    float eyeX = random.uniform(0.26F, 0.32F);
    float eyeY = random.uniform(-0.12F, -0.03F);
    float eyeWidth = random.uniform(0.125F, 0.15F);
    float iris = random.uniform(0.1F, 0.36F);
    float browLift = random.uniform(0.14F, 0.19F);
    float browWeight = random.uniform(0.018F, 0.036F);
    float noseEnd = random.uniform(0.25F, 0.35F);
    float noseWidth = random.uniform(0.13F, 0.19F);
    float mouthY = interpolate(noseEnd, chin, random.uniform(0.34F, 0.42F));
    float mouthWidth = random.uniform(0.2F, 0.27F);
    float lips = random.uniform(0.04F, 0.065F);
    float beard = !hasLongHair && random.uniform() < 0.35F ? random.uniform(0.45F, 0.85F) : 0;
    bool hasGlasses = random.uniform() < 0.25F;
};

struct CaptureConditions {
    Random random;
    float yaw = 0.13F * random.normal();
    float pitch = 0.05F * random.normal();
    float roll = 0.045F * random.normal();
    float zoom = random.uniform(0.95F, 1.05F);
    float right = 0.02F * random.normal();
    float down = 0.02F * random.normal();
    Eigen::Vector3f light = Eigen::Vector3f(random.uniform(-0.7F, 0.7F), random.uniform(-0.6F, -0.1F), 1).normalized();
    float exposure = random.uniform(0.95F, 1.05F);
    float backdrop = random.uniform(0.38F, 0.43F);
    float smile = random.uniform(-0.15F, 1.0F);
    float eyeOpening = random.uniform(0.75F, 1.1F);
    float gaze = random.uniform(-0.02F, 0.02F);
    float browRaise = random.uniform(-0.01F, 0.035F);
};

enum ReliefChannel { Albedo, Depth, Opacity, BareSkin, NormalX, NormalY, NormalZ };
using ReliefPoint = Eigen::Array<float, 8, 1>;
using Relief = std::vector<ReliefPoint>;

float computeFeatureDepth(const FaceShape& shape, float x, float y) {
    const float side = std::abs(x);
    const float nose = 0.085F * computeBump(x, y - shape.noseEnd + 0.17F, 0.13F, 0.36F) +
                       0.075F * computeBump(x, y - shape.noseEnd + 0.04F, shape.noseWidth, 0.13F);
    return nose - 0.055F * computeBump(side - shape.eyeX, y - shape.eyeY, 0.26F, 0.19F) +
           0.04F * computeBump(side - 0.36F, y - 0.25F, 0.28F, 0.28F) +
           0.035F * computeBump(x, y - shape.mouthY, 0.34F, 0.17F) +
           0.04F * computeBump(x, y - shape.chin + 0.15F, 0.27F, 0.17F);
}

ReliefPoint computeReliefPoint(const FaceShape& shape, float x, float y) {
    ReliefPoint point = ReliefPoint::Zero();
    const auto blendLayer = [&](float coverage, float albedo, float depth, float bareSkin) {
        point[Albedo] = point[Opacity] > 0 ? interpolate(point[Albedo], albedo, coverage) : albedo;
        point[Depth] = interpolate(point[Depth], depth, coverage);
        point[BareSkin] = interpolate(point[BareSkin], bareSkin, coverage);
        point[Opacity] = interpolate(point[Opacity], 1, coverage);
    };
    const auto computeDome = [](float radius) { return std::sqrt(std::max(0.0F, 1.12F - radius * radius)) - 0.34F; };
    const float side = std::abs(x);
    const float lower = std::max(0.0F, y / shape.chin);
    const float across = side / (shape.halfWidth * (1 - shape.jawTaper * std::min(1.0F, lower * lower)));
    const float head = std::pow(std::pow(across, 2.3F) + std::pow(y > 0 ? lower : -y / 0.98F, 2.3F), 1 / 2.3F);
    const float scalp =
        std::hypot(x / (shape.halfWidth + shape.hairVolume), std::min(0.0F, y + 0.2F) / (0.8F + shape.hairVolume));
    const float strand = std::atan2(x - shape.parting, y + 1.25F) + 0.25F * (x - shape.parting) * y;
    const float hair = shape.hair * (1 + 0.13F * std::sin(41 * strand) + 0.13F * std::sin(17 * strand + 1));
    const float hairCoverage =
        computeCoverage(scalp - 1, 0.04F) * computeCoverage(y - shape.hairEnd + 0.3F * scalp - 0.3F, 0.08F);
    const float neckWidth = 0.56F * shape.halfWidth;

    blendLayer(hairCoverage, hair * 0.85F, 0.12F * computeDome(scalp), 0);
    blendLayer(computeCoverage(1.0F + 0.3F * side * side - y, 0.025F), shape.shirt, 0.1F * computeDome(side / 1.4F), 0);
    blendLayer(computeCoverage(side - neckWidth, 0.025F) * computeCoverage(0.3F - y, 0.1F) *
                   computeCoverage(y - 1.3F + 1.6F * x * x, 0.025F),
               shape.skin * (0.88F - 0.33F * computeCoverage(head - 1.12F, 0.2F)),
               0.15F * computeDome(side / neckWidth), 0);
    if (!shape.hasLongHair) {
        const float ear = std::hypot((side - shape.halfWidth - 0.01F) / 0.085F, (y - 0.07F) / 0.18F);
        blendLayer(computeCoverage(ear - 1, 0.25F), shape.skin * (0.62F + 0.22F * std::min(ear, 1.0F)), 0.04F, 0);
    }

    const float fromParting = std::abs(x - shape.parting);
    const float belowHair =
        y - shape.hairline - shape.fringe * fromParting - 0.62F * std::pow(side / shape.halfWidth, 6.0F);
    float skin = shape.skin * (1 - 0.2F * computeBump(side - shape.eyeX + 0.03F, y - shape.eyeY + 0.02F, 0.24F, 0.16F));
    skin *= 1 - 0.55F * computeBump(side - 0.45F * shape.noseWidth, y - shape.noseEnd - 0.035F, 0.06F, 0.04F);
    skin *= 1 - 0.2F * computeBump(x, y - shape.noseEnd - 0.06F, 1.2F * shape.noseWidth, 0.06F);
    skin *= 1 - 0.2F * computeCoverage(belowHair - 0.04F, 0.1F);
    skin = interpolate(skin, shape.hair,
                       shape.beard * computeCoverage(shape.noseEnd + 0.1F + 0.35F * side - 0.95F * x * x - y, 0.08F));
    blendLayer(computeCoverage(head - 1, 0.025F), skin,
               0.1F + 0.55F * computeDome(head) + computeFeatureDepth(shape, x, y), 1);
    blendLayer(hairCoverage * computeCoverage(belowHair, 0.04F) * computeCoverage(y, 0.15F), hair,
               0.1F + 0.6F * computeDome(std::min(head, scalp)), 0);
    return point;
}

Relief buildRelief(const FaceShape& shape) {
    Relief relief(std::size_t{reliefWidth} * reliefHeight);
    for (int column = 0; column < reliefWidth; ++column) {
        for (int row = 0; row < reliefHeight; ++row)
            relief[column * reliefHeight + row] =
                computeReliefPoint(shape, reliefLeft + reliefStep * column, reliefTop + reliefStep * row);
    }
    for (int i = reliefHeight; i < std::ssize(relief) - reliefHeight; ++i) {
        const Eigen::Vector3f normal(relief[i - reliefHeight][Depth] - relief[i + reliefHeight][Depth],
                                     relief[i - 1][Depth] - relief[i + 1][Depth], 2 * reliefStep);
        relief[i].segment<3>(NormalX) = normal.normalized();
    }
    return relief;
}

ReliefPoint sampleRelief(const Relief& relief, float x, float y) {
    const float column = std::clamp((x - reliefLeft) / reliefStep, 1.0F, reliefWidth - 3.0F);
    const float row = std::clamp((y - reliefTop) / reliefStep, 1.0F, reliefHeight - 3.0F);
    const int left = static_cast<int>(column);
    const int top = static_cast<int>(row);
    const ReliefPoint* corner = &relief[left * reliefHeight + top];
    const float right = column - left;
    const float down = row - top;
    return (corner[0] * (1 - down) + corner[1] * down) * (1 - right) +
           (corner[reliefHeight] * (1 - down) + corner[reliefHeight + 1] * down) * right;
}

float paintEyes(float albedo, const FaceShape& shape, const CaptureConditions& capture, float x, float y) {
    const float outward = std::abs(x) - shape.eyeX;
    const float down = y - shape.eyeY;
    const float along = (outward - 0.015F) / (shape.eyeWidth * 1.4F);
    const float brow = std::abs(down + shape.browLift + capture.browRaise - 0.045F * computeSquare(along - 0.1F));
    albedo = interpolate(albedo, 0.75F * shape.hair,
                         0.9F * computeCoverage(brow - shape.browWeight * (1 - 0.35F * along), 0.022F) *
                             computeCoverage(std::abs(along) - 0.95F, 0.2F));
    const float lid = 0.058F * capture.eyeOpening * (1 - computeSquare(outward / shape.eyeWidth));
    if (lid > -0.03F && std::abs(down) < 0.11F) {
        const float fromPupil =
            std::sqrt(computeSquare(x - std::copysign(shape.eyeX, x) - capture.gaze) + computeSquare(down));
        float eye = interpolate(0.92F, shape.iris, computeCoverage(fromPupil - 0.058F, 0.016F));
        eye = interpolate(eye, 0.03F, computeCoverage(fromPupil - 0.027F, 0.014F));
        albedo = interpolate(albedo, eye, computeCoverage(std::max(-down - lid, down - 0.8F * lid), 0.015F));
        albedo = interpolate(albedo, 0.1F,
                             0.85F * computeCoverage(std::abs(down + lid) - 0.012F, 0.017F) *
                                 computeCoverage(-lid - 0.01F, 0.02F));
    }
    if (shape.hasGlasses) {
        const float lens = std::sqrt(
            std::sqrt(computeSquare(computeSquare(outward / 0.21F)) + computeSquare(computeSquare(down / 0.14F))));
        const float bar = computeCoverage(std::abs(down + 0.04F) - 0.012F, 0.018F) * computeCoverage(1 - lens, 0.1F);
        albedo = interpolate(albedo, 0.12F, 0.8F * std::max(bar, computeCoverage(std::abs(lens - 1) - 0.07F, 0.11F)));
    }
    return albedo;
}

float paintMouth(float albedo, const FaceShape& shape, const CaptureConditions& capture, float x, float y) {
    const float along = x / (shape.mouthWidth * (1 + 0.18F * capture.smile));
    if (std::abs(along) > 1.2F)
        return albedo;
    const float fullness = std::max(0.0F, 1 - along * along);
    const float ends = computeCoverage(std::abs(along) - 1, 0.15F);
    const float gap = 0.075F * std::max(0.0F, capture.smile - 0.55F) * fullness;
    const float down = y - shape.mouthY - gap + 0.065F * capture.smile * (along * along - 0.3F);
    const float fromGap = std::abs(down) - gap;
    albedo = interpolate(albedo, shape.skin * (down < 0 ? 0.62F : 0.76F),
                         ends * computeCoverage(fromGap - shape.lips * fullness * (down < 0 ? 0.8F : 1.15F), 0.018F));
    albedo = interpolate(albedo, 0.16F, 0.75F * ends * computeCoverage(fromGap - 0.008F, 0.018F));
    return interpolate(albedo, 0.93F, computeCoverage(fromGap + 0.004F, 0.014F) * std::min(1.0F, gap / 0.012F));
}

ByteImage renderFace(const FaceShape& shape, const Relief& relief, CaptureConditions capture, ImageSize size) {
    const float cosine = std::cos(capture.roll) / capture.zoom;
    const float sine = std::sin(capture.roll) / capture.zoom;
    const Eigen::Vector3f halfway = (capture.light + Eigen::Vector3f::UnitZ()).normalized();
    Image image(size.height, size.width);
    for (int column = 0; column < size.width; ++column) {
        const float frameX = (2.0F * column + 1) / size.width - 1 - capture.right;
        for (int row = 0; row < size.height; ++row) {
            const float frameY = ((2.0F * row + 1) / size.height - 1) * frameHalfHeight - capture.down;
            float x = cosine * frameX + sine * frameY;
            float y = cosine * frameY - sine * frameX;
            // Parallax: a head rotation displaces each point in proportion to its depth.
            const float depth = sampleRelief(relief, x, y)[Depth];
            x -= capture.yaw * depth;
            y -= capture.pitch * depth;
            const ReliefPoint point = sampleRelief(relief, x, y);
            float painted = point[Albedo];
            if (point[BareSkin] > 0 && std::abs(y - shape.eyeY + 0.05F) < 0.25F)
                painted = paintEyes(painted, shape, capture, x, y);
            else if (point[BareSkin] > 0 && std::abs(y - shape.mouthY) < 0.19F)
                painted = paintMouth(painted, shape, capture, x, y);
            const Eigen::Vector3f normal = point.segment<3>(NormalX);
            const float diffuse = computeSquare(0.5F + 0.5F * normal.dot(capture.light));
            const float sheen = computeSquare(computeSquare(computeSquare(computeSquare(normal.dot(halfway)))));
            const float lit =
                interpolate(point[Albedo], painted, point[BareSkin]) * (0.3F + 0.76F * diffuse + 0.08F * sheen);
            const float backdrop = capture.backdrop * (1 + 0.15F * frameX * capture.light.x() - 0.1F * frameY);
            image(row, column) =
                capture.exposure * interpolate(backdrop, lit, point[Opacity]) + capture.random.uniform(-0.008F, 0.008F);
        }
    }
    return toBytes(image);
}

} // namespace

Dataset generateDemoFaces(const DemoFacesOptions& options) {
    Dataset dataset{.name = "Synthetic demo faces", .workingSize = options.size, .isSynthetic = true};
    for (int person = 0; person < options.personCount; ++person)
        dataset.people.push_back(std::format("Synthetic {}", person + 1));
    dataset.samples.resize(static_cast<std::size_t>(options.personCount) * options.imagesPerPerson);
    parallelFor(options.personCount, [&](Index person) {
        const Random random = Random(options.seed).makeStream("demo person", person);
        const FaceShape shape{random};
        const Relief relief = buildRelief(shape);
        for (int imageIndex = 0; imageIndex < options.imagesPerPerson; ++imageIndex) {
            const CaptureConditions capture{random.makeStream("sitting", imageIndex)};
            dataset.samples[person * options.imagesPerPerson + imageIndex] = {
                .name = std::format("{}/{}", dataset.people[person], imageIndex + 1),
                .image = std::make_shared<const StoredImage>(renderFace(shape, relief, capture, options.size)),
                .person = static_cast<int>(person),
                .originalSize = options.size};
        }
    });
    return dataset;
}

} // namespace facefactor
