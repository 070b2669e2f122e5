// Calls Eigen, through as few instantiations as will do.

#include "lib/eval/eigen/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace hlo::eval {
namespace {

template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <typename T>
using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;

// Adds the terms of each sum in XLA's order, so that the results agree bit for bit.
template <typename T>
void AddProductInOrder(const MatrixProduct& product) {
  for (int64_t row = 0; row < product.rows; ++row) {
    const T* lhs = static_cast<const T*>(product.lhs) + row * product.lhs_stride;
    T* sum = static_cast<T*>(product.sum) + row * product.sum_stride;
    for (int64_t k = 0; k < product.depth; ++k) {
      const T factor = lhs[k];
      const T* rhs = static_cast<const T*>(product.rhs) + k * product.columns;
      for (int64_t column = 0; column < product.columns; ++column) {
        sum[column] += factor * rhs[column];
      }
    }
  }
}

template <typename T>
void AddDiagonalProductAs(const MatrixProduct& product) {
  const T* diagonal = static_cast<const T*>(product.rhs);
  for (int64_t row = 0; row < product.rows; ++row) {
    const T* lhs = static_cast<const T*>(product.lhs) + row * product.lhs_stride;
    T* sum = static_cast<T*>(product.sum) + row * product.sum_stride;
    for (int64_t k = 0; k < product.columns; ++k) sum[k] += lhs[k] * diagonal[k];
  }
}

template <typename T>
void AddFloatProduct(const MatrixProduct& product) {
  constexpr int64_t kLeastWorthBlocking = 4096;
  if (product.rows * product.depth * product.columns < kLeastWorthBlocking) {
    return AddProductInOrder<T>(product);
  }
  // Read as column-major, each matrix is its own transpose, so the factors change places.
  using Stride = Eigen::OuterStride<>;
  using Factor = Eigen::Map<const Matrix<T>, Eigen::Unaligned, Stride>;
  const Factor lhs(static_cast<const T*>(product.lhs), product.depth, product.rows,
                   Stride(product.lhs_stride));
  const Factor rhs(static_cast<const T*>(product.rhs), product.columns, product.depth,
                   Stride(product.columns));
  Eigen::Map<Matrix<T>, Eigen::Unaligned, Stride> sum(static_cast<T*>(product.sum), product.columns,
                                                      product.rows, Stride(product.sum_stride));
  sum.noalias() += rhs * lhs;
}

template <typename T>
bool FactorLowerAs(void* a, int64_t order) {
  Eigen::Map<Matrix<T>> matrix(static_cast<T*>(a), order, order);
  const Eigen::LLT<Eigen::Ref<Matrix<T>>, Eigen::Lower> in_place(matrix);
  return in_place.info() == Eigen::Success;
}

template <typename T>
void SolveLowerAs(const void* a, int64_t order, void* b, int64_t columns) {
  const Eigen::Map<const Matrix<T>> matrix(static_cast<const T*>(a), order, order);
  for (int64_t column = 0; column < columns; ++column) {
    Eigen::Map<Vector<T>> x(static_cast<T*>(b) + column * order, order);
    matrix.template triangularView<Eigen::Lower>().solveInPlace(x);
  }
}

}  // namespace

void AddProduct(ElementType type, const MatrixProduct& product) {
  switch (type) {
    case ElementType::kF32:
      return AddFloatProduct<float>(product);
    case ElementType::kF64:
      return AddFloatProduct<double>(product);
    case ElementType::kC64:
      return AddProductInOrder<std::complex<float>>(product);
    case ElementType::kC128:
      return AddProductInOrder<std::complex<double>>(product);
    default:
      return AddProductInOrder<uint64_t>(product);
  }
}

void AddDiagonalProduct(ElementType type, const MatrixProduct& product) {
  switch (type) {
    case ElementType::kF32:
      return AddDiagonalProductAs<float>(product);
    case ElementType::kF64:
      return AddDiagonalProductAs<double>(product);
    case ElementType::kC64:
      return AddDiagonalProductAs<std::complex<float>>(product);
    case ElementType::kC128:
      return AddDiagonalProductAs<std::complex<double>>(product);
    default:
      return AddDiagonalProductAs<uint64_t>(product);
  }
}

bool FactorLower(ElementType type, void* a, int64_t order) {
  return (IsComplex(type) ? FactorLowerAs<std::complex<double>> : FactorLowerAs<double>)(a, order);
}

void SolveLower(ElementType type, const void* a, int64_t order, void* b, int64_t columns) {
  (IsComplex(type) ? SolveLowerAs<std::complex<double>> : SolveLowerAs<double>)(a, order, b,
                                                                                columns);
}

void TransformRows(FourierDirection direction, std::complex<double>* data, int64_t rows,
                   int64_t length) {
  if (length == 1) return;  // The identity, on which Eigen's FFT fails.
  Eigen::FFT<double> fft;
  std::vector<std::complex<double>> input(length);
  for (std::complex<double>* row = data; row != data + rows * length; row += length) {
    std::copy_n(row, length, input.begin());
    if (direction == FourierDirection::kForward) {
      fft.fwd(row, input.data(), length);
    } else {
      fft.inv(row, input.data(), length);
    }
  }
}

}  // namespace hlo::eval
