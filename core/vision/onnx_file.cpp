#include "core/vision/onnx_file.h"

#include "core/base/error.h"
#include "core/linalg/columns.h"

#include <protozero/pbf_reader.hpp>

#include <cstring>
#include <format>
#include <fstream>

namespace facefactor {

namespace {

/// The field numbers of onnx.proto.
namespace onnx_tag {
constexpr protozero::pbf_tag_type modelGraph = 7;
constexpr protozero::pbf_tag_type graphInitializer = 5;
constexpr protozero::pbf_tag_type graphInput = 11;
constexpr protozero::pbf_tag_type tensorFloats = 4;
constexpr protozero::pbf_tag_type tensorName = 8;
constexpr protozero::pbf_tag_type valueName = 1;
constexpr protozero::pbf_tag_type valueType = 2;
constexpr protozero::pbf_tag_type typeTensor = 1;
constexpr protozero::pbf_tag_type tensorShape = 2;
constexpr protozero::pbf_tag_type shapeDimension = 1;
constexpr protozero::pbf_tag_type dimensionValue = 1;
} // namespace onnx_tag

/// The contents of each embedded message or string with the number `tag`.
std::vector<std::string_view> listProtobufFields(std::string_view message, protozero::pbf_tag_type tag) {
    std::vector<std::string_view> fields;
    for (protozero::pbf_reader reader(message.data(), message.size());
         reader.next(tag, protozero::pbf_wire_type::length_delimited);) {
        const protozero::data_view field = reader.get_view();
        fields.emplace_back(field.data(), field.size());
    }
    return fields;
}

std::string_view getProtobufField(std::string_view message, protozero::pbf_tag_type tag) {
    const auto fields = listProtobufFields(message, tag);
    return fields.empty() ? std::string_view() : fields.front();
}

std::vector<std::int64_t> readValueShape(std::string_view value) {
    const std::string_view tensor =
        getProtobufField(getProtobufField(value, onnx_tag::valueType), onnx_tag::typeTensor);
    std::vector<std::int64_t> shape;
    for (const std::string_view dimension :
         listProtobufFields(getProtobufField(tensor, onnx_tag::tensorShape), onnx_tag::shapeDimension)) {
        protozero::pbf_reader reader(dimension.data(), dimension.size());
        shape.push_back(reader.next(onnx_tag::dimensionValue, protozero::pbf_wire_type::varint) ? reader.get_int64()
                                                                                                : -1);
    }
    return shape;
}

} // namespace

OnnxFile::OnnxFile(const std::filesystem::path& path) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream)
        throw Error("cannot be read.");
    bytes_.resize(file_size(path));
    stream.read(bytes_.data(), std::ssize(bytes_));
    try {
        const std::string_view graph = getProtobufField(bytes_, onnx_tag::modelGraph);
        for (const std::string_view tensor : listProtobufFields(graph, onnx_tag::graphInitializer))
            weights_[getProtobufField(tensor, onnx_tag::tensorName)] = getProtobufField(tensor, onnx_tag::tensorFloats);
        // Older files list their weights among the inputs.
        for (const std::string_view input : listProtobufFields(graph, onnx_tag::graphInput)) {
            if (inputShape_.empty() && !weights_.contains(getProtobufField(input, onnx_tag::valueName)))
                inputShape_ = readValueShape(input);
        }
    } catch (const protozero::exception&) {
        throw Error("cannot be loaded: it is no ONNX file, or is incomplete.");
    }
}

Matrix OnnxFile::readWeights(const std::string& name, Index rowCount, Index columnCount) const {
    const auto found = weights_.find(name);
    if (found == weights_.end() || std::ssize(found->second) != rowCount * columnCount * Index{sizeof(float)})
        throw Error(std::format("has no tensor '{}' of {} floats.", name, rowCount * columnCount));
    Matrix weights = allocateMatrix(rowCount, columnCount);
    std::memcpy(weights.data(), found->second.data(), found->second.size());
    if (!isFinite(weights))
        throw Error(std::format("has a value in the tensor '{}' that is not finite.", name));
    return weights;
}

} // namespace facefactor
