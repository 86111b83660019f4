#include "core/linalg/onednn.h"

#include <dnnl.hpp>
#include <omp.h>

#include <new>
#include <optional>
#include <unordered_map>
#include <utility>

namespace facefactor::onednn {
namespace {

using DataType = dnnl::memory::data_type;
using Dimensions = dnnl::memory::dims;
using Layout = dnnl::memory::desc;
using LayoutTag = dnnl::memory::format_tag;

const dnnl::engine& getEngine() {
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    return engine;
}

/// Only a primitive with a user-owned scratchpad may execute on a thread other than the one that created it.
dnnl::primitive_attr makeAttributes(Activation activation = Activation::Identity) {
    dnnl::post_ops postOperations;
    if (activation == Activation::Relu) {
#if DNNL_VERSION_MAJOR >= 3
        postOperations.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
        postOperations.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
    }
    dnnl::primitive_attr attributes;
    attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
    attributes.set_post_ops(postOperations);
    return attributes;
}

// Both versions take the same operation arguments, in the same order. Version 2 wraps them in an Operation::desc.
#if DNNL_VERSION_MAJOR >= 3
using PoolingForward = dnnl::pooling_forward;
using PoolingBackward = dnnl::pooling_backward;

template <typename Operation>
Operation::primitive_desc describeForward(const dnnl::primitive_attr& attributes, const auto&... arguments) {
    return {getEngine(), arguments..., attributes};
}

template <typename Operation>
Operation::primitive_desc describeBackward(const auto& forward, const auto&... arguments) {
    return {getEngine(), arguments..., forward, makeAttributes()};
}
#else
using PoolingForward = dnnl::pooling_v2_forward;
using PoolingBackward = dnnl::pooling_v2_backward;

template <typename Operation>
Operation::primitive_desc describeForward(const dnnl::primitive_attr& attributes, const auto&... arguments) {
    return {typename Operation::desc(arguments...), attributes, getEngine()};
}

template <typename Operation>
Operation::primitive_desc describeBackward(const auto& forward, const auto&... arguments) {
    return {typename Operation::desc(arguments...), makeAttributes(), getEngine(), forward};
}
#endif

dnnl::reorder::primitive_desc describeReorder(const Layout& source, const Layout& destination) {
    return {getEngine(), source, getEngine(), destination, makeAttributes()};
}

/// oneDNN's rows are the image's columns.
Layout makeBatchLayout(Index batchSize, int channels, ImageSize size, DataType type = DataType::f32) {
    return {{batchSize, channels, size.width, size.height}, type, LayoutTag::nhwc};
}

/// A view of `values`, without a copy.
dnnl::memory wrapMatrix(const Matrix& values, const Layout& layout) {
    return {layout, getEngine(), const_cast<float*>(values.data())};
}

/// bfloat16 doubles the throughput on a processor with AVX512-BF16, except with as few input channels as an RGB image.
DataType selectProductType(int inputChannels) {
    const auto required = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
    const bool isSupported = (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & required) == required;
    return inputChannels > 3 && isSupported ? DataType::bf16 : DataType::f32;
}

/// A primitive with its own scratchpad and stream, for one thread at a time.
class Primitive {
public:
    explicit Primitive(const dnnl::primitive_desc_base& descriptor)
        : primitive_(descriptor.get()), scratchpad_(descriptor.scratchpad_desc(), getEngine()) {}

    void execute(std::unordered_map<int, dnnl::memory> arguments) {
        arguments.emplace(DNNL_ARG_SCRATCHPAD, scratchpad_);
        primitive_.execute(stream_, arguments);
        stream_.wait();
    }

private:
    dnnl::primitive primitive_;
    dnnl::memory scratchpad_;
    dnnl::stream stream_{getEngine()};
};

/// A convolution, its filters in the layout that it prefers, and the reorder between that layout and the caller's.
struct PackedConvolution {
    Primitive convolution;
    dnnl::memory filters;
    Primitive reorder;
};

} // namespace

SingleThreadScope::SingleThreadScope() : previousThreadCount_(omp_get_max_threads()) {
    omp_set_num_threads(1);
}

SingleThreadScope::~SingleThreadScope() {
    omp_set_num_threads(previousThreadCount_);
}

void sgemm(bool transposeA, bool transposeB, Index m, Index n, Index k, float alpha, const float* a, Index lda,
           const float* b, Index ldb, float beta, float* c, Index ldc) {
    // oneDNN is row-major, and (A B)' = B' A'.
    if (dnnl_sgemm(transposeB ? 'T' : 'N', transposeA ? 'T' : 'N', n, m, k, alpha, b, ldb, a, lda, beta, c, ldc) !=
        dnnl_success)
        throw std::bad_alloc();
}

struct ConvolutionLayer::Plan {
    static constexpr int kernelSize = LayerShape::kernelSize;

    LayerShape shape;
    Index batchSize;

    Layout inputLayout = makeBatchLayout(batchSize, shape.inputChannels, shape.inputSize);
    Layout mapsLayout = makeBatchLayout(batchSize, shape.outputChannels, shape.inputSize);
    Layout outputLayout = makeBatchLayout(batchSize, shape.outputChannels, shape.getOutputSize());
    Dimensions weightDimensions{shape.outputChannels, shape.inputChannels, kernelSize, kernelSize};
    Layout weightsLayout{weightDimensions, DataType::f32, LayoutTag::ohwi};
    Layout anyWeightsLayout{weightDimensions, DataType::f32, LayoutTag::any};
    Layout biasLayout{{shape.outputChannels}, DataType::f32, LayoutTag::x};
    Dimensions zeros{0, 0};
    Dimensions strides{1, 1};
    Dimensions padding{kernelSize / 2, kernelSize / 2};
    Dimensions poolSize{2, 2};
    Dimensions poolEndPadding{shape.inputSize.width % 2, shape.inputSize.height % 2};

    dnnl::convolution_forward::primitive_desc convolutionDescriptor = describeForward<dnnl::convolution_forward>(
        makeAttributes(), dnnl::prop_kind::forward_training, dnnl::algorithm::convolution_direct, inputLayout,
        anyWeightsLayout, biasLayout, mapsLayout, strides, padding, padding);
    PoolingForward::primitive_desc poolingDescriptor = describeForward<PoolingForward>(
        makeAttributes(), dnnl::prop_kind::forward_training, dnnl::algorithm::pooling_max, mapsLayout, outputLayout,
        poolSize, poolSize, zeros, zeros, poolEndPadding);
    PackedConvolution convolutionForward{
        Primitive(convolutionDescriptor),
        {convolutionDescriptor.weights_desc(), getEngine()},
        Primitive(describeReorder(weightsLayout, convolutionDescriptor.weights_desc()))};
    Primitive poolingForward{poolingDescriptor};
    // Inference needs no backward pass, so each is created on first use.
    std::optional<Primitive> poolingBackward{};
    std::optional<PackedConvolution> backwardWeights{};
    std::optional<PackedConvolution> backwardData{};

    Matrix input{};
    Matrix output{};
    /// The feature maps before pooling; after `backward`, their gradient.
    dnnl::memory maps{mapsLayout, getEngine()};
    /// The index of the maximum in each pooling window.
    dnnl::memory poolingWorkspace{poolingDescriptor.workspace_desc(), getEngine()};
};

ConvolutionLayer::ConvolutionLayer(LayerShape shape, Index batchSize) {
    const SingleThreadScope scope;
    plan_ = std::make_unique<Plan>(Plan{shape, batchSize});
}

ConvolutionLayer::~ConvolutionLayer() = default;
ConvolutionLayer::ConvolutionLayer(ConvolutionLayer&&) noexcept = default;

Matrix ConvolutionLayer::forward(Matrix input, const Matrix& weights, const Matrix& bias) {
    const SingleThreadScope scope;
    Plan& plan = *plan_;
    plan.input = std::move(input);
    plan.output.resize(plan.shape.getOutputLength(), plan.batchSize);
    auto& [convolution, filters, reorder] = plan.convolutionForward;
    reorder.execute({{DNNL_ARG_FROM, wrapMatrix(weights, plan.weightsLayout)}, {DNNL_ARG_TO, filters}});
    convolution.execute({{DNNL_ARG_SRC, wrapMatrix(plan.input, plan.inputLayout)},
                         {DNNL_ARG_WEIGHTS, filters},
                         {DNNL_ARG_BIAS, wrapMatrix(bias, plan.biasLayout)},
                         {DNNL_ARG_DST, plan.maps}});
    plan.poolingForward.execute({{DNNL_ARG_SRC, plan.maps},
                                 {DNNL_ARG_DST, wrapMatrix(plan.output, plan.outputLayout)},
                                 {DNNL_ARG_WORKSPACE, plan.poolingWorkspace}});
    plan.output = plan.output.array().tanh();
    return plan.output;
}

void ConvolutionLayer::backward(const Matrix& outputGradient) {
    const SingleThreadScope scope;
    Plan& plan = *plan_;
    if (!plan.poolingBackward)
        plan.poolingBackward.emplace(describeBackward<PoolingBackward>(
            plan.poolingDescriptor, dnnl::algorithm::pooling_max, plan.mapsLayout, plan.outputLayout, plan.poolSize,
            plan.poolSize, plan.zeros, plan.zeros, plan.poolEndPadding));
    const Matrix pooledGradient = outputGradient.array() * (1 - plan.output.array().square());
    plan.poolingBackward->execute({{DNNL_ARG_DIFF_DST, wrapMatrix(pooledGradient, plan.outputLayout)},
                                   {DNNL_ARG_WORKSPACE, plan.poolingWorkspace},
                                   {DNNL_ARG_DIFF_SRC, plan.maps}});
}

void ConvolutionLayer::computeParameterGradients(Matrix& weightGradient, Matrix& biasGradient) {
    const SingleThreadScope scope;
    Plan& plan = *plan_;
    if (!plan.backwardWeights) {
        const auto descriptor = describeBackward<dnnl::convolution_backward_weights>(
            plan.convolutionDescriptor, dnnl::algorithm::convolution_direct, plan.inputLayout, plan.anyWeightsLayout,
            plan.biasLayout, plan.mapsLayout, plan.strides, plan.padding, plan.padding);
        const Layout packed = descriptor.diff_weights_desc();
        plan.backwardWeights = {
            Primitive(descriptor), {packed, getEngine()}, Primitive(describeReorder(packed, plan.weightsLayout))};
    }
    weightGradient.resize(plan.shape.getFilterLength(), plan.shape.outputChannels);
    biasGradient.resize(plan.shape.outputChannels, 1);
    auto& [convolution, filters, reorder] = *plan.backwardWeights;
    convolution.execute({{DNNL_ARG_SRC, wrapMatrix(plan.input, plan.inputLayout)},
                         {DNNL_ARG_DIFF_DST, plan.maps},
                         {DNNL_ARG_DIFF_WEIGHTS, filters},
                         {DNNL_ARG_DIFF_BIAS, wrapMatrix(biasGradient, plan.biasLayout)}});
    reorder.execute({{DNNL_ARG_FROM, filters}, {DNNL_ARG_TO, wrapMatrix(weightGradient, plan.weightsLayout)}});
}

Matrix ConvolutionLayer::computeInputGradient(const Matrix& weights) {
    const SingleThreadScope scope;
    Plan& plan = *plan_;
    if (!plan.backwardData) {
        const auto descriptor = describeBackward<dnnl::convolution_backward_data>(
            plan.convolutionDescriptor, dnnl::algorithm::convolution_direct, plan.inputLayout, plan.anyWeightsLayout,
            plan.mapsLayout, plan.strides, plan.padding, plan.padding);
        const Layout packed = descriptor.weights_desc();
        plan.backwardData = {
            Primitive(descriptor), {packed, getEngine()}, Primitive(describeReorder(plan.weightsLayout, packed))};
    }
    Matrix gradient(plan.input.rows(), plan.batchSize);
    auto& [convolution, filters, reorder] = *plan.backwardData;
    reorder.execute({{DNNL_ARG_FROM, wrapMatrix(weights, plan.weightsLayout)}, {DNNL_ARG_TO, filters}});
    convolution.execute({{DNNL_ARG_DIFF_DST, plan.maps},
                         {DNNL_ARG_WEIGHTS, filters},
                         {DNNL_ARG_DIFF_SRC, wrapMatrix(gradient, plan.inputLayout)}});
    return gradient;
}

struct InferenceConvolution::Plan {
    ConvolutionShape shape;
    Matrix bias;
    Layout inputLayout;
    dnnl::convolution_forward::primitive_desc descriptor;
    dnnl::convolution_forward convolution{descriptor};
    dnnl::memory weights{descriptor.weights_desc(), getEngine()};
    /// Converts the input to bfloat16; empty in single precision.
    dnnl::reorder inputReorder{};
};

InferenceConvolution::InferenceConvolution(const ConvolutionShape& shape, const Matrix& weights, Matrix bias,
                                           Activation activation) {
    const SingleThreadScope scope;
    const DataType productType = selectProductType(shape.inputChannels);
    const ImageSize inputSize{shape.inputSize, shape.inputSize};
    const ImageSize outputSize{shape.getOutputSize(), shape.getOutputSize()};
    const Dimensions weightDimensions{shape.outputChannels, shape.inputChannels, shape.kernelSize, shape.kernelSize};
    const Dimensions padding{shape.padding, shape.padding};
    Plan plan{shape, std::move(bias), makeBatchLayout(shape.batchSize, shape.inputChannels, inputSize),
              describeForward<dnnl::convolution_forward>(
                  makeAttributes(activation), dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
                  makeBatchLayout(shape.batchSize, shape.inputChannels, inputSize, productType),
                  Layout(weightDimensions, productType, LayoutTag::any),
                  Layout({shape.outputChannels}, DataType::f32, LayoutTag::x),
                  makeBatchLayout(shape.batchSize, shape.outputChannels, outputSize),
                  Dimensions{shape.stride, shape.stride}, padding, padding)};
    if (productType != DataType::f32)
        plan.inputReorder = dnnl::reorder(describeReorder(plan.inputLayout, plan.descriptor.src_desc()));
    const Layout weightsLayout(weightDimensions, DataType::f32, LayoutTag::oihw);
    Primitive(describeReorder(weightsLayout, plan.descriptor.weights_desc()))
        .execute({{DNNL_ARG_FROM, wrapMatrix(weights, weightsLayout)}, {DNNL_ARG_TO, plan.weights}});
    plan_ = std::make_shared<const Plan>(std::move(plan));
}

const ConvolutionShape& InferenceConvolution::getShape() const {
    return plan_->shape;
}

Matrix InferenceConvolution::forward(const Matrix& input) const {
    const SingleThreadScope scope;
    const Plan& plan = *plan_;
    const int outputSize = plan.shape.getOutputSize();
    Matrix output(plan.shape.outputChannels, Index{plan.shape.batchSize} * outputSize * outputSize);
    dnnl::stream stream(getEngine());
    const dnnl::memory scratchpad(plan.descriptor.scratchpad_desc(), getEngine());
    dnnl::memory source = wrapMatrix(input, plan.inputLayout);
    if (plan.inputReorder) {
        dnnl::memory converted(plan.descriptor.src_desc(), getEngine());
        plan.inputReorder.execute(stream, source, converted);
        source = converted;
    }
    plan.convolution.execute(stream, {{DNNL_ARG_SRC, source},
                                      {DNNL_ARG_WEIGHTS, plan.weights},
                                      {DNNL_ARG_BIAS, wrapMatrix(plan.bias, plan.descriptor.bias_desc())},
                                      {DNNL_ARG_DST, wrapMatrix(output, plan.descriptor.dst_desc())},
                                      {DNNL_ARG_SCRATCHPAD, scratchpad}});
    stream.wait();
    return output;
}

} // namespace facefactor::onednn
