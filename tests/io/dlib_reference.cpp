#include "tests/io/dlib_reference.h"

#include <dlib/dnn.h>
#include <dlib/image_processing/shape_predictor.h>

namespace facefactor::test {
namespace {

using namespace dlib;

template <int Filters, int Stride, typename Input>
using TwoConvolutions = affine<con<Filters, 3, 3, 1, 1, relu<affine<con<Filters, 3, 3, Stride, Stride, Input>>>>>;
template <int Filters, typename Input>
using ResidualBlock = relu<add_prev1<TwoConvolutions<Filters, 1, tag1<Input>>>>;
template <int Filters, typename Input>
using DownsamplingBlock = relu<add_prev2<avg_pool<2, 2, 2, 2, skip1<tag2<TwoConvolutions<Filters, 2, tag1<Input>>>>>>>;

using Entry = max_pool<3, 3, 2, 2, relu<affine<con<32, 7, 7, 2, 2, input_rgb_image_sized<150>>>>>;
using Level32 = ResidualBlock<32, ResidualBlock<32, ResidualBlock<32, Entry>>>;
using Level64 = ResidualBlock<64, ResidualBlock<64, ResidualBlock<64, DownsamplingBlock<64, Level32>>>>;
using Level128 = ResidualBlock<128, ResidualBlock<128, DownsamplingBlock<128, Level64>>>;
using Level256 = DownsamplingBlock<256, ResidualBlock<256, ResidualBlock<256, DownsamplingBlock<256, Level128>>>>;
using DlibNetwork = loss_metric<fc_no_bias<128, avg_pool_everything<Level256>>>;

matrix<rgb_pixel> toDlibPixels(DlibImage image) {
    matrix<rgb_pixel> pixels(image.side, image.side);
    for (rgb_pixel& pixel : pixels) {
        pixel = {image.bytes[2], image.bytes[1], image.bytes[0]};
        image.bytes += 3;
    }
    return pixels;
}

std::complex<float> toComplexPoint(const dpoint& point) {
    return {static_cast<float>(point.x()), static_cast<float>(point.y())};
}

} // namespace

std::vector<float> computeDlibEmbedding(const std::string& networkFile, DlibImage chip) {
    DlibNetwork network;
    deserialize(networkFile) >> network;
    const matrix<float, 0, 1> outputs = network(toDlibPixels(chip));
    return {outputs.begin(), outputs.end()};
}

DlibAlignment computeDlibAlignment(const std::string& landmarkFile, DlibImage image, int first, int last) {
    shape_predictor predictor;
    deserialize(landmarkFile) >> predictor;
    const full_object_detection found = predictor(toDlibPixels(image), rectangle(first, first, last, last));
    const chip_details chip = get_face_chip_details(found, 150, 0.25);
    DlibAlignment alignment{
        {}, toComplexPoint(center(chip.rect)), static_cast<float>(chip.rect.width()), static_cast<float>(chip.angle)};
    for (std::size_t i = 0; i < alignment.landmarks.size(); ++i)
        alignment.landmarks[i] = toComplexPoint(found.part(i));
    return alignment;
}

} // namespace facefactor::test
