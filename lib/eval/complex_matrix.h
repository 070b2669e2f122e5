// One matrix of a batch, for the decompositions, which work in c128 whatever the type.

#pragma once

#include <complex>
#include <cstdint>

#include "lib/eval/arrays.h"

namespace hlo::eval {

// A view, through which the array is read and written.
class ComplexMatrix {
 public:
  using Number = std::complex<double>;

  // The matrices lie in the last two dimensions of the c128 array `batch`.
  ComplexMatrix(Literal& batch, int64_t position)
      : rows_(SizesOf(batch)[batch.shape().rank() - 2]),
        columns_(SizesOf(batch).back()),
        data_(batch.mutable_data<Number>().data() + position * rows_ * columns_) {}

  static int64_t CountIn(const Literal& batch) {
    return Product(SizesOf(batch).first(batch.shape().rank() - 2));
  }

  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  Number& operator()(int64_t row, int64_t column) const { return data_[row * columns_ + column]; }

 private:
  int64_t rows_;
  int64_t columns_;
  Number* data_;
};

inline Literal ComplexZeros(Shape shape) {
  return Literal::Zeros(Shape::Array(ElementType::kC128, shape.dimensions()));
}

}  // namespace hlo::eval
