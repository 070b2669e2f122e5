// The extension module hlo_opt._native. The package in hlo_opt/ is what users see of it.

#include "tools/python/bindings.h"

NB_MODULE(_native, native) {  // NOLINT: the macro's code.
  // A notebook may well keep a module until the process ends.
  nanobind::set_leak_warnings(false);
  native.def("version", [] { return HLO_VERSION; });
  hlo::python::BindGraph(native);
  hlo::python::BindModule(native);
  hlo::python::BindValues(native);
  hlo::python::BindPipeline(native);
  hlo::python::BindReports(native);
}
