// Makes a feature's run of a library's observer.

#pragma once

#include <utility>

#include "tools/hlo-opt/feature.h"

namespace hlo {

template <typename Observer>
class ObserverRun : public FeatureRun {
 public:
  explicit ObserverRun(Observer observer) : observer_(std::move(observer)) {}

  absl::Status BeforePipeline(const Module& module) override {
    return observer_.BeforePipeline(module);
  }
  absl::Status BeforePass(const Pass& pass, const Module& module) override {
    return observer_.BeforePass(pass, module);
  }
  absl::Status AfterPass(const Pass& pass, const Module& module, bool changed) override {
    return observer_.AfterPass(pass, module, changed);
  }
  absl::Status AfterPipeline(const Module& module) override {
    return observer_.AfterPipeline(module);
  }
  absl::Status AfterRejection(const Module& module) override {
    return observer_.AfterRejection(module);
  }

 protected:
  Observer& observer() { return observer_; }

 private:
  Observer observer_;
};

}  // namespace hlo
