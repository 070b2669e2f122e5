// The parts of hlo_opt._native, in the order in which their signatures refer to one another.

#pragma once

#include <nanobind/nanobind.h>

namespace hlo::python {

void BindGraph(nanobind::module_& native);
void BindModule(nanobind::module_& native);
void BindValues(nanobind::module_& native);
void BindPipeline(nanobind::module_& native);
void BindReports(nanobind::module_& native);

}  // namespace hlo::python
